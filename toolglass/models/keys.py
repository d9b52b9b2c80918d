"""Visitors' keys: in memory, and on a local app, if they ask, in the system's keyring or else a file of their own."""

import contextlib
import os
from pathlib import Path

import platformdirs

from toolglass.refusal import Refusal
from toolglass.text import short_hash

SERVICE = "Toolglass"


class Keys:
    """The keys held in memory, by visitor and address."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, str], str] = {}

    def get(self, visitor: str, address: str, *, is_remembered: bool) -> str:
        if (visitor, address) not in self._held and is_remembered and (key := _recall(_name(visitor, address))):
            self._held[visitor, address] = key
        return self._held.get((visitor, address), "")

    def hold(self, visitor: str, address: str, key: str) -> None:
        self._held[visitor, address] = key

    def drop_all_of(self, visitor: str) -> None:
        self._held = {owner: key for owner, key in self._held.items() if owner[0] != visitor}


def remember(visitor: str, address: str, key: str) -> None:
    import keyring

    name = _name(visitor, address)
    # Each system's keyring fails in a way of its own, and one that is switched off takes a key and keeps nothing.
    with contextlib.suppress(Exception):
        keyring.set_password(SERVICE, name, key)
        if keyring.get_password(SERVICE, name) == key:
            _file(name).unlink(missing_ok=True)
            return
    try:
        _file(name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(_file(name), "w", encoding="ascii", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(key)
    except OSError as error:
        raise Refusal(f"The key can't be remembered on this computer: {error.strerror}.") from None


def forget(visitor: str, address: str) -> None:
    import keyring

    with contextlib.suppress(Exception):
        keyring.delete_password(SERVICE, _name(visitor, address))
    _file(_name(visitor, address)).unlink(missing_ok=True)


def place_of(visitor: str, address: str) -> str | None:
    """Describe where a key is saved, or return None if it isn't."""
    name = _name(visitor, address)
    if not _recall(name):
        return None
    return f"the file {_file(name)}, unencrypted" if _file(name).exists() else "this computer's keyring"


def _recall(name: str) -> str | None:
    import keyring

    with contextlib.suppress(OSError):
        return _file(name).read_text("ascii")
    with contextlib.suppress(Exception):
        return keyring.get_password(SERVICE, name)
    return None


def _name(visitor: str, address: str) -> str:
    return short_hash((visitor, address), 32)


def _file(name: str) -> Path:
    """Return the file for a key. It isn't in the data folder, which gets copied and backed up."""
    return platformdirs.user_config_path("toolglass-keys", appauthor=False) / name

"""Which model answers a visitor: their own choice, else the server's, else the built-in one."""

from dataclasses import asdict, dataclass, replace
from typing import Literal, cast

import httpx2

from toolglass.models.builtin.model import BuiltinModel
from toolglass.models.endpoint import Endpoint
from toolglass.models.model import Model
from toolglass.models.remote import RemoteModel
from toolglass.refusal import Refusal
from toolglass.settings import Settings
from toolglass.storage.store import Store

OPENAI_ADDRESS = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-5.4-mini"
MAX_SETTING_LENGTH = 8_000

Source = Literal["builtin", "server", "own"]


@dataclass(frozen=True)
class Choice:
    """What is stored of a visitor's choice. Their key never is."""

    source: Source
    address: str = OPENAI_ADDRESS
    model: str = DEFAULT_MODEL
    has_key: bool = False


class Models:
    def __init__(self, settings: Settings) -> None:
        self.builtin = BuiltinModel(settings.builtin_model)
        self._settings = settings
        self._keys: dict[tuple[str, str], str] = {}

    @property
    def server_model_name(self) -> str | None:
        settings = self._settings
        return settings.model or (DEFAULT_MODEL if settings.api_key or settings.base_url else None)

    def choice(self, store: Store, wanted: str = "") -> Choice:
        """An agent may want “builtin”, “server”, “own”, or “own:” and another model at the visitor's own address."""
        saved, (source, _, name) = store.preference("model"), wanted.partition(":")
        choice = Choice(**saved) if saved else Choice("server" if self.server_model_name else "builtin")
        return replace(choice, source=cast(Source, source), model=name or choice.model) if source else choice

    def choose(self, store: Store, source: Source) -> None:
        store.set_preference("model", asdict(replace(self.choice(store), source=source)))

    def connect(self, store: Store, endpoint: Endpoint) -> None:
        """Make `endpoint` the visitor's own model."""
        self._keys[store.visitor, endpoint.address] = endpoint.key
        store.set_preference("model", asdict(Choice("own", endpoint.address, endpoint.model, bool(endpoint.key))))

    def forget_keys(self, store: Store) -> None:
        self._keys = {owner: key for owner, key in self._keys.items() if owner[0] != store.visitor}

    def holds_key(self, store: Store, address: str) -> bool:
        return bool(self._keys.get((store.visitor, address)))

    def own_endpoint(self, store: Store, address: str, model: str, key: str) -> Endpoint:
        """What the visitor typed, checked. With no key, the one that they gave for this very address is used."""
        endpoint = _checked(Endpoint(address, model, key))
        if self._settings.is_hosted and endpoint.address != OPENAI_ADDRESS:
            raise Refusal("On a shared Toolglass, only whoever runs the server can set another address.")
        key = endpoint.key or self._keys.get((store.visitor, endpoint.address), "")
        if not key and endpoint.address == OPENAI_ADDRESS:
            raise Refusal("OpenAI needs a key. Enter yours in Settings.")
        return replace(endpoint, key=key)

    def model(self, store: Store, wanted: str = "") -> Model:
        choice = self.choice(store, wanted)
        if choice.source == "builtin":
            return self.builtin
        if choice.source == "server":
            return RemoteModel(self._server_endpoint(), self._settings.concurrency, self._settings.context_tokens)
        if choice.has_key and not self.holds_key(store, choice.address):
            raise Refusal("Toolglass was restarted, and it never saves keys. Enter yours again in Settings.")
        return RemoteModel(self.own_endpoint(store, choice.address, choice.model, ""), self._settings.concurrency)

    def _server_endpoint(self) -> Endpoint:
        settings = self._settings
        if self.server_model_name is None:
            raise Refusal("This server no longer has a model of its own. Choose another in Settings.")
        if not (settings.api_key or settings.base_url):
            raise Refusal("TOOLGLASS_MODEL is set, but OPENAI_API_KEY and OPENAI_BASE_URL are not. Set one in .env.")
        key = settings.api_key.get_secret_value() if settings.api_key else ""
        where_set = "the server's .env file or environment"
        return _checked(Endpoint(settings.base_url or OPENAI_ADDRESS, self.server_model_name, key, where_set=where_set))


def _checked(endpoint: Endpoint) -> Endpoint:
    address = endpoint.address.strip().rstrip("/").removesuffix("/chat/completions")
    model, key = endpoint.model.strip(), endpoint.key.strip()
    if max(len(address), len(model), len(key)) > MAX_SETTING_LENGTH:
        raise Refusal(
            f"The address, name or key is over {MAX_SETTING_LENGTH:,} characters. Check {endpoint.where_set}."
        )
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or (url.port or 0) > 65535:
        raise Refusal(
            f"The address should look like {OPENAI_ADDRESS} or http://localhost:11434/v1. "
            f"Check it in {endpoint.where_set}."
        )
    if not model:
        raise Refusal(f"The model has no name. Enter one in {endpoint.where_set}.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise Refusal(f"The key holds a space or an unusual character. Copy it again into {endpoint.where_set}.")
    return replace(endpoint, address=address, model=model, key=key)

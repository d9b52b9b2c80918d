"""Reading the files that a command names."""

from pathlib import Path

from toolglass.documents.document import MAX_FILE_BYTES
from toolglass.refusal import Refusal
from toolglass.text import well_formed


def read_file(path: Path) -> bytes:
    """Read a file. A refusal names it."""
    try:
        return read_up_to(path, MAX_FILE_BYTES)
    except Refusal as refusal:
        raise Refusal(f"“{well_formed(str(path))}” can't be opened. {refusal}") from None


def read_up_to(path: Path, limit: int) -> bytes:
    """Read at most one byte past a limit, which is enough to tell that the file is too large.

    A refusal gives only the cause, for commands that print it after the file's name.
    """
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except FileNotFoundError:
        raise Refusal("There is no such file.") from None
    except OSError as error:
        raise Refusal(f"The file can't be read: {error.strerror}.") from None

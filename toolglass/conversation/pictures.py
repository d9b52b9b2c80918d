"""Keeping each picture once in a conversation, as a blob that questions and requests name."""

from collections.abc import Callable, Sequence
from typing import Any

from toolglass.conversation.log import Log, Writer
from toolglass.conversation.steps import Attachment
from toolglass.documents.picture import Picture, image_block

DATA_URL = "data:image/jpeg;base64,"
STORED_URL = "picture:"


def saved_picture(log: Writer, picture: Picture) -> Picture:
    """Move a picture's content into a blob, unless it is there already."""
    return picture.model_copy(update={"blob": log.attach(picture.block), "base64": ""}) if picture.base64 else picture


def with_pictures_saved(log: Writer, attachments: Sequence[Attachment]) -> tuple[Attachment, ...]:
    return _with_each(attachments, lambda picture: saved_picture(log, picture))


def with_pictures_loaded(log: Log, attachments: Sequence[Attachment]) -> tuple[Attachment, ...]:
    """Return a question's attachments with their pictures' content, for use in another conversation."""

    def loaded(picture: Picture) -> Picture:
        return picture.model_copy(update={"base64": picture.base64 or _content(log, picture.blob)})

    return _with_each(attachments, loaded)


def take_pictures_out(log: Writer, message: dict[str, Any]) -> list[str]:
    """Replace each picture in a wire message with the name of its blob, and return the digests."""
    digests = []
    for holder, key in _picture_urls(message, DATA_URL):
        digests.append(log.attach(image_block(holder[key].removeprefix(DATA_URL))))
        holder[key] = STORED_URL + digests[-1]
    return digests


def put_pictures_back(log: Log, message: dict[str, Any]) -> None:
    for holder, key in _picture_urls(message, STORED_URL):
        holder[key] = DATA_URL + _content(log, holder[key].removeprefix(STORED_URL))


def pictures_named_in(message: dict[str, Any]) -> list[str]:
    """Return the digests of the pictures in a stored wire message."""
    return [holder[key].removeprefix(STORED_URL) for holder, key in _picture_urls(message, STORED_URL)]


def _picture_urls(message: dict[str, Any], prefix: str) -> list[tuple[dict[str, Any], str]]:
    """Find the object and key that hold each picture's URL. Chat Completions nests it one deeper than Responses."""
    content = message.get("content")
    urls = []
    for block in content if isinstance(content, list) else ():
        match block:
            case {"image_url": {"url": str(url)} as holder} if url.startswith(prefix):
                urls.append((holder, "url"))
            case {"image_url": str(url)} if url.startswith(prefix):
                urls.append((block, "image_url"))
    return urls


def _content(log: Log, digest: str) -> str:
    return str(log.blob(digest)["base64"])


def _with_each(attachments: Sequence[Attachment], change: Callable[[Picture], Picture]) -> tuple[Attachment, ...]:
    return tuple(each.model_copy(update={"pictures": tuple(map(change, each.pictures))}) for each in attachments)

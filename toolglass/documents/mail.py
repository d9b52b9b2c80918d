"""Saved emails, with their attachments."""

from collections.abc import Callable, Iterator
from email import message_from_bytes, policy
from email.message import MIMEPart

from toolglass.documents.document import Document
from toolglass.documents.markup import html_text
from toolglass.refusal import Refusal
from toolglass.text import decode

HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read_mail(data: bytes, read_file: Callable[[str, bytes], Document]) -> Document:
    message = message_from_bytes(data, policy=policy.default)
    body = message.get_body(("plain", "html"))
    if body is not None and not _body_text(body):
        body = message.get_body(("html", "plain"))
    parts = ["\n".join(f"{name}: {message[name]}" for name in HEADERS if message[name])]
    parts += [] if body is None else [_body_text(body)]
    document = Document()
    for name, content in _attachments(message, body):
        try:
            attached = read_file(name, content)
        except Refusal as refusal:
            document.warnings.append(f"The attachment “{name}” couldn't be read. {refusal}")
            continue
        parts.append(f"Attachment: {name}\n{attached.whole_text}")
        document.warnings += attached.warnings
        document.is_scanned |= attached.is_scanned
    document.text = "\n\n".join(filter(None, parts))
    return document


def _body_text(body: MIMEPart) -> str:
    text = body.get_content() if body.get_content_charset() else decode(_bytes_of(body)) or ""
    return html_text(text) if body.get_content_subtype() == "html" else text.replace("\r\n", "\n").strip()


def _attachments(part: MIMEPart, body: MIMEPart | None) -> Iterator[tuple[str, bytes]]:
    if part.get_content_type() == "message/rfc822":
        yield "forwarded.eml", part.get_content().as_bytes()
    elif part.is_multipart():
        for inner in part.iter_parts():
            yield from _attachments(inner, body)
    elif part is not body and (part.is_attachment() or part.get_filename()):
        is_logo = part.get_content_maintype() == "image" and part["Content-ID"] and not part.is_attachment()
        if not is_logo and "signature" not in part.get_content_subtype():
            yield part.get_filename() or "unnamed", _bytes_of(part)


def _bytes_of(part: MIMEPart) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""

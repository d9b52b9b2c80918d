"""Saved emails, with their attachments."""

from collections.abc import Callable, Iterable, Iterator
from email import message_from_bytes, policy
from email.message import MIMEPart
from email.utils import format_datetime

from toolglass.documents.document import Document, Line, document_of, lines_of
from toolglass.documents.markup import read_html
from toolglass.refusal import Refusal
from toolglass.text import decode

HEADERS = ("From", "To", "Cc", "Date", "Subject")
# The ids of the Outlook properties that python-oxmsg has no names for, and one of an attachment's flags.
DISPLAY_TO, DISPLAY_CC, COMPRESSED_BODY, ATTACHMENT_FLAGS = 0x0E04, 0x0E03, 0x1009, 0x3714
SHOWN_IN_BODY = 4


def read_mail(data: bytes, read_file: Callable[[str, bytes], Document]) -> Document:
    message = message_from_bytes(data, policy=policy.default)
    body = message.get_body(("plain", "html"))
    if body is not None and not _body_text(body):
        body = message.get_body(("html", "plain"))
    headers = {name: message[name] for name in HEADERS}
    return _mail(headers, "" if body is None else _body_text(body), _attachments(message, body), read_file)


def read_outlook_mail(data: bytes, read_file: Callable[[str, bytes], Document]) -> Document:
    from oxmsg import Message

    message = Message.load(data)
    properties = message.properties
    headers = {
        "From": message.sender and str(policy.default.header_factory("From", " ".join(message.sender.split()))),
        "To": properties.str_prop_value(DISPLAY_TO),
        "Cc": properties.str_prop_value(DISPLAY_CC),
        "Date": format_datetime(message.sent_date) if message.sent_date else None,
        "Subject": message.subject,
    }
    body = (message.body or "").replace("\r\n", "\n").strip() or read_html(message.html_body or "").text
    attachments = [
        (each.file_name or "unnamed", each.file_bytes)
        for each in message.attachments
        if not (each.properties.int_prop_value(ATTACHMENT_FLAGS) or 0) & SHOWN_IN_BODY
    ]
    document = _mail(headers, body, attachments, read_file)
    if not body and properties.binary_prop_value(COMPRESSED_BODY):
        document.warnings.append("The email's own text is in a form that can't be read. Save it as .eml or PDF.")
    return document


def _mail(
    headers: dict[str, str | None],
    body: str,
    attachments: Iterable[tuple[str, bytes | None]],
    read_file: Callable[[str, bytes], Document],
) -> Document:
    parts = [[Line(f"{name}: {value}") for name, value in headers.items() if value], [Line(body)]]
    warnings, is_scanned = [], False
    for name, content in attachments:
        try:
            if content is None:
                raise Refusal("It is an Outlook item or a link. Save it as a file, and add that.")
            attached = read_file(name, content)
        except Refusal as refusal:
            warnings.append(f"The attachment “{name}” couldn't be read. {refusal}")
            continue
        parts.append([Line(f"Attachment: {name}", heading_level=1), *lines_of(attached)])
        warnings += attached.warnings
        is_scanned |= attached.is_scanned
    return document_of(parts).model_copy(update={"warnings": warnings, "is_scanned": is_scanned})


def _body_text(body: MIMEPart) -> str:
    text = body.get_content() if body.get_content_charset() else decode(_bytes_of(body)) or ""
    return read_html(text).text if body.get_content_subtype() == "html" else text.replace("\r\n", "\n").strip()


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

"""What the pages outside Streamlit share: their head, a page that only gives a message, and reading a form."""

from urllib.parse import parse_qsl

from starlette.requests import Request

PAGE_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Toolglass</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">"""


def message_page(html: str) -> str:
    """Return a whole page with this markup, which must already be escaped."""
    style = "font: 1.1rem/1.5 system-ui; max-width: 28rem; margin: 20vh auto; padding: 1rem"
    return f'{PAGE_HEAD}\n<body style="{style}">{html}\n</body></html>'


async def read_form(request: Request, max_bytes: int) -> dict[str, str] | None:
    """Return the fields of a posted form, or None if it is too long."""
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > max_bytes:
            return None
    return dict(parse_qsl(body.decode(errors="replace")))

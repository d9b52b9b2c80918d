"""The headers and notices of the pages that guests reach by a link: shared runs and published agents."""

from html import escape

from starlette.responses import HTMLResponse, Response

from toolglass.review.rendering import POLICY
from toolglass.server.plain_pages import message_page

MAX_FORM_BYTES = 100_000
HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}


def notice(message: str, status: int) -> Response:
    return HTMLResponse(message_page(f"<p>{escape(message, quote=False)}</p>"), status, HEADERS)

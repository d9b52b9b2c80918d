"""Reading a web page."""

from typing import Annotated

from toolglass.addresses import checked_address
from toolglass.documents.document import WEB_PAGE
from toolglass.refusal import Refusal
from toolglass.text import shorten
from toolglass.tools.caller import caller
from toolglass.tools.function import tool
from toolglass.tools.tool import Tool
from toolglass.tools.web import Service

ENDINGS = {"text/html": WEB_PAGE, "application/xhtml+xml": WEB_PAGE, "application/pdf": ".pdf", "application/json": ""}


@tool
async def read_web_page(address: Annotated[str, "The page's full address"]) -> str:
    """Read the text of a web page whose address you have."""
    answer = (await caller().web.request(Service.chosen(checked_address(address), megabytes=5))).checked()
    kind = answer.headers.get("content-type", "text/html").partition(";")[0].strip().lower()
    if kind not in ENDINGS and not kind.startswith("text/"):
        raise Refusal(f"That address gives {shorten(kind, 40)}, and not a page, a text or a PDF.")
    name = f"page{ENDINGS.get(kind, '')}"
    return (await caller().services.reader.read(name, answer.body, caller().store.visitor)).whole_text


READ_PAGE = Tool(
    read_web_page,
    "Read a web page",
    lambda given, text, _: f"Read {shorten(given['address'], 80)}: {len(text):,} characters",
    toolkit="Research",
    examples=("What does example.net/pricing say?",),
    announce=lambda given: f"Open {given['address']}",
    sends_to="the site at the address that is given",
    address_input="address",
    check=lambda given: checked_address(given["address"]),
    timeout_seconds=45,
)

"""OpenDocument text files. Their elements match HTML's, so they are renamed and read as a web page is."""

import io
from html import escape
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from toolglass.documents.document import LOCKED, TICKED, UNTICKED, Document, document_of
from toolglass.documents.markup import html_lines
from toolglass.refusal import Refusal

TAGS = {
    "p": "p",
    "list": "ul",
    "list-item": "li",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
    "covered-table-cell": "td",
}
SPACES = {"s": " ", "tab": " ", "line-break": "<br>"}
LEFT_OUT = {"tracked-changes", "annotation", "forms", "binary-data", "note-citation", "title-page", "desc"}
MAX_REPEATS = 100


def read_odt(data: bytes) -> Document:
    archive = ZipFile(io.BytesIO(data))
    if "META-INF/manifest.xml" in archive.namelist() and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise Refusal(LOCKED)
    content = ElementTree.fromstring(archive.read("content.xml"))
    styles = ElementTree.fromstring(archive.read("styles.xml") if "styles.xml" in archive.namelist() else "<none/>")
    controls = {_attribute(each, "id"): _value_of(each) for each in content.iterfind(".//{*}form/*")}
    parts = [*styles.iterfind(".//{*}header"), *content.iterfind("{*}body"), *styles.iterfind(".//{*}footer")]
    return document_of(map(html_lines, dict.fromkeys(_html(part, controls) for part in parts)))


def _html(element: Element, controls: dict[str, str]) -> str:
    name = _name(element.tag)
    if name in LEFT_OUT:
        return ""
    if name in SPACES:
        return SPACES[name]
    if name == "control":
        return escape(controls.get(_attribute(element, "control"), ""))
    inner = escape(element.text or "") + "".join(_html(each, controls) + escape(each.tail or "") for each in element)
    tag = f"h{min(int(_attribute(element, 'outline-level') or 1), 6)}" if name == "h" else TAGS.get(name)
    repeats = min(int(_attribute(element, "number-columns-repeated") or 1), MAX_REPEATS)
    return f"<{tag}>{inner}</{tag}>" * repeats if tag else inner


def _value_of(control: Element) -> str:
    if _name(control.tag) not in ("checkbox", "radio"):
        return _attribute(control, "current-value")
    is_ticked = _attribute(control, "current-state") == "checked" or _attribute(control, "current-selected") == "true"
    return f"{TICKED if is_ticked else UNTICKED} {_attribute(control, 'label')}"


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if _name(key) == name), "")


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]

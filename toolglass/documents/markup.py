"""Web pages and Markdown, as text that keeps its tables, headings and tick boxes."""

import re
from typing import Any

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from toolglass.documents.document import RAISED_DIGITS, TICKED, UNTICKED, Document, Line, document_of

TABLE_RULE = re.compile(r"^\|(?: (?:---)? \|)+\n", re.MULTILINE)
FRONT_MATTER = re.compile(r"\A---\r?\n[\w-]+:.*?\n---", re.DOTALL)
STYLING = ["img", "b", "strong", "i", "em"]
# Carries a heading's level through the conversion. Unicode keeps this character for a program's own use.
HEADING_MARK = "\ufdd0"
MARKED_HEADING = re.compile(f"{HEADING_MARK}([1-6])")


class _Converter(MarkdownConverter):
    def convert_hN(self, n: int, el: Any, text: str, parent_tags: set[str]) -> str:
        if "_inline" in parent_tags or not text.strip():
            return text
        level = max(1, min(n, 6))
        return f"\n\n{HEADING_MARK}{level}{'#' * level} {' '.join(text.split())}\n\n"


def html_lines(html: str | bytes, *, is_from_the_web: bool = False) -> list[Line]:
    page, left_out = BeautifulSoup(html, "html.parser"), [*STYLING, "a"] if is_from_the_web else STYLING
    for part in page.select("nav, aside, footer, body > header, [role=navigation]") if is_from_the_web else []:
        part.decompose()
    for box in page.find_all("input", type=["checkbox", "radio"]):
        box.replace_with(TICKED if box.has_attr("checked") else UNTICKED)
    # Written plainly, a footnote's mark would turn 12¹ into 121.
    for raised in page.find_all("sup"):
        if re.fullmatch(r"[\d,) ]+", mark := raised.get_text()):
            raised.replace_with(mark.translate(RAISED_DIGITS))
    text = _Converter(strip=left_out, escape_asterisks=False, escape_underscores=False).convert_soup(page)
    lines = []
    for line in TABLE_RULE.sub("", text + "\n").split("\n"):
        heading = MARKED_HEADING.search(line)
        lines.append(Line(MARKED_HEADING.sub("", line), int(heading[1])) if heading else Line(line))
    return lines


def read_html(html: str | bytes, *, is_from_the_web: bool = False) -> Document:
    return document_of([html_lines(html, is_from_the_web=is_from_the_web)])


def read_markdown(text: str) -> Document:
    from markdown_it import MarkdownIt

    # The dashes that close the settings at the top of a file would make a heading of them.
    body = FRONT_MATTER.sub(lambda settings: "\n" * settings[0].count("\n"), text)
    blocks = MarkdownIt().disable("inline").parse(body)
    levels = {block.map[0]: int(block.tag[1]) for block in blocks if block.type == "heading_open" and block.map}
    return document_of([[Line(line, levels.get(number, 0)) for number, line in enumerate(text.split("\n"))]])

"""Markdown from a model as HTML, with no images and no HTML of its own. An image becomes a link."""

from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.token import Token

from toolglass.text import well_formed

_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_markdown.disable("image")


def as_html(text: str) -> str:
    return render(parse(text))


def parse(text: str) -> list[Token]:
    return _markdown.parse(well_formed(text))


def render(tokens: Iterable[Token]) -> str:
    return str(_markdown.renderer.render(list(map(_prepared, tokens)), _markdown.options, {}))


def _prepared(token: Token) -> Token:
    # Each paragraph, list and table runs in the direction of its own script.
    if token.nesting == 1 and token.level == 0:
        token.attrs["dir"] = "auto"
    for child in token.children or []:
        if child.type == "link_open":
            child.attrs |= {"target": "_blank", "rel": "noopener noreferrer", "title": child.attrs["href"]}
    return token

"""Marking stretches of a Markdown text in its HTML.

The text is parsed as it is, and what is shown is then traced back to the source. So a mark can't change how the
Markdown is read, as a sign put into the source would.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from toolglass.markdown import parse, render
from toolglass.text import well_formed

if TYPE_CHECKING:
    from markdown_it.token import Token

LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
TAG_OR_CHARACTER = re.compile(r"<[^>]*>|&[^;]+;|.", re.DOTALL)
NOWHERE = -1


class Marking(NamedTuple):
    """Characters of the source, and how to wrap their HTML.

    Markup can split them into several pieces. `wrap` is given each, and whether it is the last.
    """

    start: int
    end: int
    wrap: Callable[[str, bool], str]


@dataclass
class _Leaf:
    """Tokens that show some text."""

    tokens: list["Token"]
    text: str
    places: Sequence[int]
    """Where each character of the text is in the source, or if it is marked whole, all that it covers there."""
    is_whole: bool = False
    """Whether it can only be marked as a whole, as a link or a formula is."""


class MarkedMarkdown:
    def __init__(self, text: str) -> None:
        self._source = well_formed(text).replace("\0", "\ufffd")
        self._lines = [found.span(1) for found in LINE.finditer(self._source)]
        self._tokens = parse(text)

    @cached_property
    def _blocks(self) -> list[list[_Leaf]]:
        """The leaves of each paragraph, cell or other block."""
        return list(self._find_blocks())

    @cached_property
    def _leaves(self) -> list[_Leaf]:
        return [leaf for block in self._blocks for leaf in block]

    @cached_property
    def _shown(self) -> list[tuple[int, str]]:
        """Each character that is shown, after its place in the source. A space parts each block from the last."""
        shown: list[tuple[int, str]] = []
        for block in self._blocks:
            own = [
                each
                for leaf in block
                for each in (
                    [(max(leaf.places, default=NOWHERE), leaf.text)]
                    if leaf.is_whole
                    else zip(leaf.places, leaf.text, strict=True)
                )
            ]
            shown += [(min((place for place, _ in own if place != NOWHERE), default=NOWHERE), " "), *own]
        return sorted(shown)

    def text_between(self, start: int, end: int) -> str:
        """Return a stretch of the source without its markup. Within a link or a formula, it is as written."""
        shown = self._shown[bisect_left(self._shown, (start,)) : bisect_left(self._shown, (end,))]
        return "".join(text for _, text in shown).strip() or self._source[start:end]

    def html(self, markings: Sequence[Marking]) -> str:
        """Render the text. Where markings overlap the first is innermost, and only it wraps a link or a formula."""
        if not markings:
            return render(self._tokens)
        covering: dict[int, tuple[int, ...]] = defaultdict(tuple)
        for index, marking in enumerate(markings):
            for place in range(marking.start, marking.end):
                covering[place] += (index,)
        pieces = [
            (leaf, _pieces(leaf, covering)) for leaf in self._leaves if not covering.keys().isdisjoint(leaf.places)
        ]
        finished: set[int] = set()
        replaced: dict[int, str] = {}
        for leaf, own in reversed(pieces):
            wrapped = []
            for html, indexes in reversed(own):
                for index in indexes:
                    html = markings[index].wrap(html, index not in finished)
                    finished.add(index)
                wrapped.append(html)
            replaced |= dict.fromkeys(map(id, leaf.tokens), "") | {id(leaf.tokens[0]): "".join(reversed(wrapped))}
        return render([_with_html(token, replaced) for token in self._tokens])

    def _find_blocks(self) -> Iterator[list[_Leaf]]:
        in_row = None
        for token in self._tokens:
            first, last = token.map or (0, 0)
            if token.type in ("tr_open", "tr_close"):
                in_row = self._lines[first][0] if token.nesting == 1 else None
            elif token.type == "formula":
                places = range(self._lines[first][0], self._lines[last - 1][1])
                yield [_Leaf([token], token.meta["formula"].latex, places, is_whole=True)]
            elif token.type in ("fence", "code_block"):
                first += 1 if token.type == "fence" else 0
                yield [_Leaf([token], token.content, self._places_of_lines(token.content, first))]
            elif token.type == "inline" and in_row is not None:
                in_cell = self._places_in_cell(token.content, in_row, self._lines[first][1])
                in_row = max([in_row - 1, *in_cell]) + 1
                yield list(_inline_leaves(token, in_cell))
            elif token.type == "inline":
                yield list(_inline_leaves(token, self._places_of_lines(token.content, first)))

    def _places_of_lines(self, content: str, first: int) -> list[int]:
        """Find a block's lines. Each is the end of a line of the source, after any signs of lists and quotations."""
        places: list[int] = []
        for number, line in enumerate(content.split("\n"), first):
            start, end = self._lines[min(number, len(self._lines) - 1)]
            words = line.lstrip()
            at = self._source.rfind(words, start, end)
            places += [NOWHERE] * (len(line) - len(words))
            places += [*range(at, at + len(words)), end] if at >= 0 else [NOWHERE] * (len(words) + 1)
        return places[:-1]

    def _places_in_cell(self, content: str, start: int, end: int) -> list[int]:
        """Find a table's cell, in which the source has a backslash before each bar."""
        places: list[int] = []
        for part in re.split(r"(\|)", content):
            at = self._source.find(part, start, end)
            places += range(at, at + len(part)) if at >= 0 else [NOWHERE] * len(part)
            start = max(start, at + len(part))
        return places


def _inline_leaves(inline: "Token", places: list[int]) -> Iterator[_Leaf]:
    """Follow a paragraph's tokens along its content, whose characters stand at `places` in the source."""
    content, at = inline.content, 0
    tokens = iter(inline.children or [])
    for token in tokens:
        if token.type == "link_open":
            link = _link(token, tokens)
            start, at = at, link[-1].meta.get("end") or content.find(">", at) + 1
            yield _Leaf(link, "".join(each.content for each in link), places[start:at], is_whole=True)
        elif token.type == "formula":
            at = token.meta["formula"].end
            yield _Leaf([token], token.meta["formula"].latex, places[token.meta["start"] : at], is_whole=True)
        elif token.type == "code_inline":
            start = content.find(token.markup, at) + len(token.markup)
            start += 0 if content.startswith(token.markup, start + len(token.content)) else 1
            at = content.find(token.markup, start + len(token.content)) + len(token.markup)
            yield _Leaf([token], token.content, places[start : start + len(token.content)])
        else:
            is_break = token.type in ("softbreak", "hardbreak")
            written = "\n" if is_break else token.content if token.type == "text" else token.markup
            start = max(content.find(written, at), at)
            at = start + len(written)
            if token.type == "text_special":
                yield _Leaf([token], token.content, places[at - 1 : at] * len(token.content))
            elif token.type == "text":
                yield _Leaf([token], written, places[start:at])
            elif is_break:
                yield _Leaf([token], " ", places[start:at])


def _link(opening: "Token", following: Iterator["Token"]) -> list["Token"]:
    link, depth = [opening], 1
    while depth:
        link.append(token := next(following))
        depth += token.nesting if token.tag == "a" else 0
    return link


def _pieces(leaf: _Leaf, covering: dict[int, tuple[int, ...]]) -> list[tuple[str, tuple[int, ...]]]:
    """Split a leaf's HTML into pieces, each with the indexes of its markings."""
    html = render(leaf.tokens)
    if leaf.is_whole:
        return [(html, (min(index for place in leaf.places for index in covering.get(place, ())),))]
    places = iter(leaf.places)
    units = [
        (unit, () if unit[0] == "<" else covering.get(next(places, NOWHERE), ()))
        for unit in TAG_OR_CHARACTER.findall(html)
    ]
    runs = [("".join(unit for unit, _ in run), indexes) for indexes, run in groupby(units, lambda each: each[1])]
    return [(text, indexes if text.strip() else ()) for text, indexes in runs]


def _with_html(token: "Token", replaced: dict[int, str]) -> "Token":
    """Return a copy of a token that renders as its marked HTML."""
    if id(token) in replaced:
        return token.copy(type="html_inline", content=replaced[id(token)])
    return token.copy(children=[_with_html(each, replaced) for each in token.children]) if token.children else token

"""Markdown from a model as HTML, with no images and no HTML of its own. Images become links, and LaTeX MathML."""

from functools import cache
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING
from urllib.parse import quote

from toolglass.mathematics import as_mathml, formula_at
from toolglass.text import well_formed

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

MAX_COLOURED_CHARACTERS = 20_000
MAX_FORMULA_LINES = 60
MAX_FIGURE_CHARACTERS, MAX_FIGURE_LETTERS = 32, 9


def as_html(text: str) -> str:
    return render(parse(text))


def parse(text: str) -> list["Token"]:
    """Return a text's tokens. Each piece of plain text is a stretch of the source, exactly as it is written there."""
    tokens = list(map(_prepared, _markdown().parse(well_formed(text))))
    for cell, content in pairwise(tokens):
        if cell.type in ("td_open", "th_open") and _is_figure(content.content):
            cell.attrs["class"] = "tg-figure"
    return tokens


def render(tokens: list["Token"]) -> str:
    return str(_markdown().renderer.render(tokens, _markdown().options, {}))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _coloured})
    markdown.inline.ruler.before("escape", "formula", _read_inline_formula)
    markdown.block.ruler.before("fence", "formula", _read_block_formula, {"alt": ["paragraph", "list"]})
    markdown.add_render_rule("formula", _render_formula)
    markdown.inline.ruler.at("link", _read_link)
    markdown.add_render_rule("text_special", lambda renderer, *given: renderer.text(*given))
    return markdown.enable(["table", "strikethrough"]).disable(["image", "text_join"])


def _read_link(state: "StateInline", only_checking: bool) -> bool:
    """Read a link as usual, and note where it ends."""
    from markdown_it.rules_inline import link

    is_link = link(state, only_checking)
    if is_link and not only_checking:
        state.tokens[-1].meta["end"] = state.pos
    return is_link


def _read_inline_formula(state: "StateInline", only_checking: bool) -> bool:
    formula = formula_at(state.src, state.pos) if state.src[state.pos] in "$\\" else None
    if formula is None or formula.end > state.posMax:
        return False
    if not only_checking:
        state.push("formula", "math", 0).meta.update(formula=formula, start=state.pos)
    state.pos = formula.end
    return True


def _read_block_formula(state: "StateBlock", line: int, end_line: int, only_checking: bool) -> bool:
    """Read a formula on lines of its own, in which Markdown would find lists and headings."""
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith(("$$", "\\[", "\\begin{"), start):
        return False
    text = state.getLines(line, min(end_line, line + MAX_FORMULA_LINES), state.blkIndent, False).lstrip()
    formula = formula_at(text, 0)
    if formula is None or text[formula.end :].partition("\n")[0].strip():
        return False
    if not only_checking:
        state.line = line + text.count("\n", 0, formula.end) + 1
        token = state.push("formula", "math", 0)
        token.meta["formula"], token.map = formula, [line, state.line]
    return True


def _render_formula(_renderer: object, tokens: list["Token"], place: int, *_: object) -> str:
    formula = tokens[place].meta["formula"]
    style = "tg-math tg-math-block" if formula.is_block else "tg-math"
    if (mathml := as_mathml(formula)) is None:
        return f'<code class="{style}">{escape(formula.latex)}</code>'
    # Streamlit strips MathML, so on its pages math.js draws the formula from the attribute.
    return f'<span class="{style}" data-mathml="{quote(mathml)}">{mathml}</span>'


def _coloured(code: str, language: str, _more: str) -> str:
    """Colour a block of code. An empty result leaves it plain."""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return ""
    return str(highlight(code, lexer, HtmlFormatter(nowrap=True))) if len(code) <= MAX_COLOURED_CHARACTERS else ""


def _is_figure(cell: str) -> bool:
    """Say whether a table's cell is one amount, date or code, which a browser would break at a space or a hyphen."""
    is_short = len(cell) <= MAX_FIGURE_CHARACTERS and sum(map(str.isalpha, cell)) <= MAX_FIGURE_LETTERS
    return is_short and any(map(str.isdigit, cell))


def _prepared(token: "Token") -> "Token":
    # Each paragraph, list and table runs in the direction of its own script.
    if token.nesting == 1 and token.level == 0:
        token.attrs["dir"] = "auto"
    for child in token.children or []:
        if child.type == "link_open":
            child.attrs |= {"target": "_blank", "rel": "noopener noreferrer", "title": child.attrs["href"]}
    return token

"""LaTeX in an answer: telling it from prices, and turning it into MathML."""

import re
from dataclasses import dataclass
from html import escape, unescape
from xml.etree.ElementTree import Element

MAX_FORMULA_CHARACTERS = 2_000
_BODY = rf"(?P<latex>(?:[^\\$`]|\\.){{1,{MAX_FORMULA_CHARACTERS}}}?)"
_BODY_WITH_PRICES = _BODY.replace("$", "")
_BRACED = r"\{(?:[^{}`]|\{(?:[^{}`]|\{[^{}`]{0,200}\}){0,200}\}){1,200}\}"
_ENVIRONMENT = (
    rf"\\begin\{{(?P<name>(?:align|equation|gather|cases|[pbv]?matrix)\w*\*?)\}}[^`]{{1,{MAX_FORMULA_CHARACTERS}}}?"
)
# Each with whether it stands on a line of its own. Single dollar signs follow Pandoc: no space just inside them, and no
# letter or digit just outside, except an ending as in “$n$th”. With a space inside both, no number may be beside them.
DELIMITED = (
    (re.compile(rf"\\\[{_BODY_WITH_PRICES}\\\]", re.DOTALL), True),
    (re.compile(rf"\\\({_BODY_WITH_PRICES}\\\)", re.DOTALL), False),
    (re.compile(rf"(?<!\$)\$\${_BODY}\$\$(?!\$)", re.DOTALL), True),
    (re.compile(rf"(?<![A-Za-z0-9$])\$(?!\s){_BODY}(?<!\s)\$(?:(?![A-Za-z0-9$])|(?=(?:th|s)\b))"), False),
    (re.compile(rf"(?<![A-Za-z0-9$])(?<!\d )\$ {_BODY} \$(?![A-Za-z0-9$]| \d)"), False),
    (re.compile(rf"(?P<latex>{_ENVIRONMENT}\\end\{{(?P=name)\}})"), True),
    (re.compile(rf"(?P<latex>\\boxed{_BRACED})"), False),
)
LATEX_SIGN = re.compile(r"\\[A-Za-z%{]|[\^_]\{|[\w)\]]\^[\w(-]|\{,\}")
# Such as “2x + 1 = y”: single letters, numbers and operators, ending on a value.
PLAIN_FORMULA = re.compile(r"(?:[A-Za-z](?![A-Za-z]{2})|[\d\s.,+\-−*/×÷=<>()\[\]|_!'])*[A-Za-z\d)\]|!']\s*")
OPERATOR = re.compile(r"[=+*/×÷<>]|\s-\s")
# Of the environments that set lines under each other, the converter would run most together.
LINES = re.compile(r"\\(begin|end)\{(?:align(?:ed)?|gather(?:ed)?|split|eqnarray|multline)\*?\}")
# Those that only lay a formula out. The converter can also write links, styles and colours.
KEPT_ATTRIBUTES = frozenset(
    (
        *("accent", "accentunder", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
        *("mathvariant", "movablelimits", "scriptlevel", "stretchy"),
    )
)
SMALL_WIDTH = re.compile(r"\d(\.\d+)?em")


@dataclass(frozen=True)
class Formula:
    latex: str
    is_block: bool
    end: int
    """Where the text goes on after its closing delimiter."""


def formula_at(text: str, start: int) -> Formula | None:
    """Return the formula whose opening delimiter is at `start`. Prices and escaped brackets are not formulas."""
    for pattern, is_block in DELIMITED:
        if (found := pattern.match(text, start)) and _is_mathematics(found["latex"], found[0][:2]):
            return Formula(found["latex"].strip(), is_block, found.end())
    return None


def as_mathml(formula: Formula) -> str | None:
    """Return the formula as MathML that loads and runs nothing, or None if it can't be read."""
    from latex2mathml.converter import convert_to_element

    # Models write 18% for 18\%, and LaTeX would drop the rest of the line as a comment.
    latex = re.sub(r"(?<!\\)([%$])", r"\\\1", formula.latex)
    latex = LINES.sub(r"\\\1{align*}", re.sub(r"\\(begin|end)\{equation\*?\}", "", latex))
    if "\\\\" in latex and "\\begin" not in latex and "\\substack" not in latex:
        latex = rf"\begin{{align*}}{latex}\end{{align*}}"
    # As an operator, the comma in 1,000 would get a space after it.
    latex = re.sub(r"(?<=\d)(\{,\}|,)(?=\d{3})", r"\\text{,}", latex)
    # A few macros can expand without end.
    if re.search(r"\\(def|newcommand|newenvironment)\b", latex):
        return None
    try:
        return _markup(convert_to_element(latex, display="block" if formula.is_block else "inline"))
    except Exception:  # The converter has a dozen errors of its own, with no common base.
        return None


def _is_mathematics(latex: str, opening: str) -> bool:
    if opening == "\\(" or LATEX_SIGN.search(latex):
        return True
    if opening == "$ " and "=" not in latex:
        return len(latex) == 1 and latex.isalpha()
    # Markdown's \[1\] is a number in brackets.
    return bool(OPERATOR.search(latex) if opening == "\\[" else PLAIN_FORMULA.fullmatch(latex))


def _markup(element: Element) -> str:
    if not re.fullmatch(r"m[a-z]+", element.tag):
        raise ValueError(element.tag)
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.attrib.items()
        if name in KEPT_ATTRIBUTES or (name == "width" and SMALL_WIDTH.fullmatch(value))
    )
    # The converter writes its symbols as character references.
    content = escape(unescape(element.text or "")) + "".join(map(_markup, element))
    return f"<{element.tag}{attributes}>{content}</{element.tag}>"

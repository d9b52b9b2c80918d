"""LaTeX in an answer is drawn as mathematics, and nothing else is."""

import re

import pytest
from bs4 import BeautifulSoup

from toolglass.markdown import as_html


def page(text):
    return BeautifulSoup(as_html(text), "html.parser")


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"\[ 12 \times 1{,}000 = 12{,}000 \]", ["12×1,000=12,000"]),
        (r"So \(x\) is $\frac{1}{2}$, and $y = 2x + 1$.", ["x", "12", "y=2x+1"]),
        ("It is:\n$$\na^2\n+ b^2\n=\nc^2\n$$\nas Pythagoras said.", ["a2+b2=c2"]),
        ("1. Add:\n   \\[\n   4\n   - 3\n   \\]\n2. Stop", ["4−3"]),
        (r"It costs $5, or \(\$5 \times 18% = \$0.90\) more than $4.", ["$5×18%=$0.90"]),
        ("| a |\n|---|\n| $x^2$ |", ["x2"]),
        (r"The $n$th is $50\%$ of $(x+1)^2$ on $[0,1]$.", ["n", "50%", "(x+1)2", "[0,1]"]),
        (r"With $ r = 2 $, the area $ A $ is $ \pi r^2 $.", ["r=2", "A", "πr2"]),
        (r"So \( 3 \times $4 = $12 \), or \boxed{\frac{24}{2}}.", ["3×$4=$12", "242"]),
    ],
)
def test_a_formula_is_drawn(text, formulas):
    assert [each.text for each in page(text).select("math")] == formulas
    assert "\\" not in page(text).text


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and the other $10.",
        "From $5-$10, or $1,200/$1,500, or US$5 and CA$7.",
        "That is 5$ or 6$, so 5$/6$.",
        "$20 + $30 = $50",
        "Amount ($) and tax ($)",
        "Prices run from $ to $$$, and from $$ to $$$$.",
        "Set $HOME and $PATH, or $a/$b.",
        "It was $5 (about 4 €, in CA$).",
        "So $ 5 + 1 = $ 6, and 5 $ + 1 = 6 $ too.",
        "From $ to $ it is =$A$1+$B$2.",
    ],
)
def test_prices_stay_prices(text):
    assert page(text).text.strip() == text


@pytest.mark.parametrize(
    "text",
    [
        "$$\\begin{aligned}\na &= 1 \\\\\nb &= 2\n\\end{aligned}$$",
        "So:\n\\begin{align}\na &= 1 \\\\\nb &= 2\n\\end{align}",
        r"\begin{equation}\begin{split} a &= 1 \\ b &= 2 \end{split}\end{equation}",
        r"\[ a = 1 \\ b = 2 \]",
    ],
)
def test_the_lines_of_a_formula_stay_apart(text):
    assert [row.text for row in page(text).select("mtr")] == ["a=1", "b=2"]


def test_code_and_escaped_brackets_are_left_alone():
    drawn = page("See \\[1\\] and `$x^2$`.\n```\n\\(y\\)\n```")
    assert (drawn.select("math"), drawn.text.split()) == ([], ["See", "[1]", "and", "$x^2$.", "\\(y\\)"])


@pytest.mark.parametrize(
    "latex",
    [
        r"\href{https://elsewhere.example}{x}",
        r"\text{<img src=x onerror=alert(1)>}",
        r"\text{&lt;script&gt;}",
        r"\style{background:url(https://elsewhere.example)}{x}",
        r"\def\a{\a\a}\a",
        r"\frac{1",
        "{" * 900 + "x" + "}" * 900,
    ],
)
def test_a_formula_loads_and_runs_nothing_and_a_broken_one_is_shown_as_written(latex):
    drawn = page(rf"\({latex}\)")
    assert drawn.text.strip()
    for tag in drawn.select("p *"):
        assert re.fullmatch("span|code|m[a-z]+", tag.name)
        assert not tag.attrs.keys() & {"href", "style", "src"}

import random
import re
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from toolglass.markdown import as_html
from toolglass.marked_markdown import MarkedMarkdown, Marking

# Each # becomes a number of its own.
INLINE = [
    *("#", "**#**", "*a # b*", "_#_", "***#** c*", "~~#~~", "`#`", "`` ` # ``", "\\*#", "&amp; # &copy;", "<b>#</b>"),
    *("[#](http://a.example/1 '2')", "<http://a.example/#>", "$x = #$", "\\(#^2\\)", "$#", "a\\|#", "שלום #", "😀#"),
    *("**", "[", "]", "1", "1.", "\\", "*", "\0", "\t", "  "),
]
BLOCKS = [
    *(
        "@",
        "@\n@",
        "@  \n   @",
        "@\\\n@",
        "@\r\n@",
        "\N{NUMBER SIGN}\N{NUMBER SIGN} @",
        "@\n===",
        "> @\n> > @",
        "1. @\n2. @",
    ),
    *("- @\n\n\t@\n  - @", "| @ | @ |\n|--|--|\n| @ | @ |\n@ | @", "```\n@\n```", "~~~python\n\nx = # < 1\n~~~"),
    *("    @\n    @", "- ```\n  @\n  ```", "$$\nx = #\n$$", "---"),
]


def sample(chance):
    numbers = iter(range(7001, 9999))

    def fill(text):
        return re.sub("(?<!#)#(?!#)", lambda _: str(next(numbers)), text)

    def line(_):
        return " ".join(chance.choices(INLINE, k=chance.randint(1, 4)))

    return "\n\n".join(fill(re.sub("@", line, block)) for block in chance.choices(BLOCKS, k=4))


def marking(start, end, name=""):
    return Marking(start, end, lambda html, is_last: f'<u title="{name}" lang="{is_last}">{html}</u>')


@pytest.mark.parametrize("seed", range(3))
def test_marks_anywhere_leave_the_text_and_structure_as_they_were(seed):
    chance = random.Random(seed)
    for _ in range(60):
        text = sample(chance)
        starts = [chance.randrange(len(text)) for _ in range(6)]
        html = MarkedMarkdown(text).html([marking(at, at + chance.randint(1, 40)) for at in starts])
        assert re.sub("</?u( [^>]*)?>", "", html) == as_html(text), text
        # Strict XML refuses a mark that crosses an element's edge.
        ElementTree.fromstring(f"<div>{html}</div>")


@pytest.mark.parametrize("seed", range(3))
def test_a_mark_lands_on_its_own_value(seed):
    chance = random.Random(seed)
    for _ in range(60):
        text = sample(chance)
        numbers = list(re.finditer(r"\d{4}", text))
        html = MarkedMarkdown(text).html([marking(*each.span(), each[0]) for each in numbers])
        page = BeautifulSoup(html, "html.parser")
        for mark in page.find_all("u"):
            assert mark["title"] in mark.text if mark.select("a, .tg-math") else mark["title"] == mark.text, text
            mark.decompose()
        assert not re.search(r"7\d{3}", page.text), text


def test_a_mark_across_markup_is_in_pieces_and_reads_without_it():
    text = MarkedMarkdown("1. 1 costs **15** °C")
    assert text.text_between(13, 20) == "15 °C"
    assert text.html([marking(3, 4), marking(13, 20)]).count('lang="True"') == 2
    assert '<li><u title="" lang="True">1</u> costs <strong><u title="" lang="False">15</u>' in text.html(
        [marking(3, 4), marking(13, 20)]
    )


def test_plain_text_keeps_a_space_between_paragraphs_items_and_cells():
    source = "# Plans\n\n1. **Plug** it in\n2. Move it\n\n| Item | Price |\n|---|---|\n| 4 | 20 |"
    assert MarkedMarkdown(source).text_between(0, len(source)) == "Plans Plug it in Move it Item Price 4 20"


def test_only_cells_that_hold_one_figure_are_kept_on_one_line():
    cells = ["1 234 567,50 €", "2026-03-18", "SKU-100234", "North", "Delivered 3 days later than promised"]
    html = MarkedMarkdown("| A |\n|---|\n" + "\n".join(f"| {each} |" for each in cells)).html([])
    assert [each for each in cells if f'class="tg-figure">{each}' in html] == cells[:3]

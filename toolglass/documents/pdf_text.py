"""The text that a PDF page holds, as spans with their positions."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

import pypdfium2 as pdfium
import regex
from pypdfium2 import raw

from toolglass.documents.document import RAISED_DIGITS
from toolglass.documents.layout import WORD_GAP, TextRun, in_rows
from toolglass.documents.right_to_left import RIGHT_TO_LEFT, as_read

# PDFium writes a hyphen at the end of a line as one of these, with no line break after it.
HYPHENS = str.maketrans("\x02\ufffe", "--")
WORD = regex.compile(r"[^ \t\r\n\xa0\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
# In heights of a line.
SPACE_GAP = 0.12
LETTER_GAP = 0.45
RAISED_BY = 0.15
LAST_DIGITS = regex.compile(r"(?r)(?<=.)[0-9]+")
LIGATURES = regex.compile(r"[\ufb00-\ufdff\ufe70-\ufefc]+")
BOLD = regex.compile(rb"bold|black|heavy|demi|cmbx|-medi$", regex.IGNORECASE)
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class View:
    """A page as it is seen after turning it clockwise."""

    bounds: Box
    degrees: int

    def place(self, left: float, bottom: float, right: float, top: float) -> Box:
        """Turn a box in the PDF's coordinates into its left, top, right and bottom in this view."""
        x0, y0, x1, y1 = self.bounds
        match self.degrees:
            case 90:
                return bottom - y0, left - x0, top - y0, right - x0
            case 180:
                return x1 - right, bottom - y0, x1 - left, top - y0
            case 270:
                return y1 - top, x1 - right, y1 - bottom, x1 - left
        return left - x0, y1 - top, right - x0, y1 - bottom


class TextLayer:
    """A page's text. It is measured by the word, since asking about each character takes three times as long."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page, self._bounds = page.get_textpage(), page.get_bbox()
        self._handle, self._rect, self._matrix = self._page.raw, raw.FS_RECTF(), raw.FS_MATRIX()
        count = self._page.count_chars()
        self._text: str = self._page.get_text_range()
        if len(self._text) != count:
            codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
            self._text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        # PDFium's order for right-to-left text depends on how it was drawn, so only its letters' places are used.
        self._is_by_letter = bool(RIGHT_TO_LEFT.search(self._text))

    def spans(self) -> dict[int, list[TextRun]]:
        """Return the spans by the direction that they run in, in degrees. Each is placed as if it were upright."""
        words: dict[int, list[TextRun]] = defaultdict(list)
        views = {degrees: View(self._bounds, degrees) for degrees in range(0, 360, 45)}
        for word in WORD.finditer(self._text):
            start, end = word.span()
            raw.FPDFText_GetMatrix(self._handle, start, self._matrix)
            degrees = round(math.degrees(math.atan2(self._matrix.b, self._matrix.a)) / 45) * 45 % 360
            words[degrees] += self._words(start, end, views[degrees])
        spans = {}
        for degrees, each in words.items():
            # What was cropped away is still in the file, but isn't part of the page.
            _, _, width, height = views[degrees].place(*self._bounds)
            seen = [word for word in each if word.right > 0 and word.left < width and 0 < word.middle < height]
            spans[degrees] = self._joined(seen)
        return spans

    def _words(self, start: int, end: int, view: View) -> Iterator[TextRun]:
        """Yield a word, or its characters if they are far apart or may be out of order."""
        text = self._text[start:end]
        span = self._span(start, end, view)
        if not self._is_by_letter and span.right - span.left < 1.5 * len(text) * span.height:
            span.text = self._with_raised_digits(span, start, view)
            yield span
        else:
            yield from (self._span(index, index + 1, view) for index in range(start, end))

    def _with_raised_digits(self, word: TextRun, start: int, view: View) -> str:
        """Write small raised digits as such, or 100 with a footnote's 1 would be read as 1001."""
        if (digits := LAST_DIGITS.search(word.text)) is None:
            return word.text
        first = end = digits.end()
        while first > digits.start():
            _, top, _, bottom = view.place(*self._box(start + first - 1))
            if bottom > word.bottom - RAISED_BY * word.height or bottom - top > 0.9 * word.height:
                break
            first -= 1
        return word.text[:first] + word.text[first:end].translate(RAISED_DIGITS) + word.text[end:]

    def _run_text(self, run: list[TextRun]) -> str:
        """Join words. PDFium takes widely spaced letters, as in a heading, for words of their own."""
        is_spaced_out = (
            len(run) >= 4 and all(len(word.text) == 1 for word in run) and not all(word.text.isdigit() for word in run)
        )
        parts = [run[0].text]
        for before, word in pairwise(run):
            is_same_word = is_spaced_out and word.left - before.right < LETTER_GAP * word.height
            parts += ["" if is_same_word else " ", word.text]
        return "".join(parts)

    def _span(self, start: int, end: int, view: View) -> TextRun:
        left, top, right, bottom = view.place(*self._box(start))
        if end - start > 1:
            last = view.place(*self._box(end - 1))
            left, right = min(left, last[0]), max(right, last[2])
        span = TextRun(self._text[start:end], left, top, right, max(bottom, top + 1), order=start + 1)
        if self._is_by_letter:
            # Joined letters can have boxes of very different heights, but they share a baseline.
            x, y, size = ctypes.c_double(), ctypes.c_double(), max(self._size(span), 1)
            raw.FPDFText_GetCharOrigin(self._handle, start, x, y)
            baseline = view.place(x.value, y.value, x.value, y.value)[1]
            span.top, span.bottom = baseline - 0.9 * size, baseline + 0.25 * size
        return span

    def _box(self, index: int) -> Box:
        rect = self._rect
        raw.FPDFText_GetLooseCharBox(self._handle, index, rect)
        return rect.left, rect.bottom, rect.right, rect.top

    def _joined(self, words: list[TextRun]) -> list[TextRun]:
        """Join words that are drawn one after another and stand together."""
        if self._is_by_letter:
            words = [letter for row in in_rows(words) for letter in row]
        runs: list[list[TextRun]] = []
        for word in words:
            last = runs[-1][-1] if runs else None
            if last and word.is_level_with(last) and last.left <= word.left < last.right + WORD_GAP * word.height:
                runs[-1].append(word)
            else:
                runs.append([word])
        spans = []
        for run in runs:
            text = as_read(_shapes(run)) if self._is_by_letter else self._run_text(run)
            text = LIGATURES.sub(lambda found: normalize("NFKC", found[0]), text.translate(HYPHENS))
            longest = max(run, key=lambda word: len(word.text))
            size = self._size(longest)
            is_bold = self._is_bold(run[0]) and self._is_bold(run[-1])
            spans.append(
                TextRun(text, run[0].left, longest.top, run[-1].right, longest.bottom, size, is_bold, run[0].order)
            )
        return spans

    def _size(self, word: TextRun) -> float:
        index = (word.order or 1) - 1
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return round(abs(float(raw.FPDFText_GetFontSize(self._handle, index))) * scale, 1)

    def _is_bold(self, word: TextRun) -> bool:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._handle, (word.order or 1) - 1, name, len(name), None)
        return bool(BOLD.search(name.value))


def _shapes(letters: list[TextRun]) -> list[str]:
    """Return the shapes and spaces in a run of letters. Letters in the same place are one shape."""
    shapes = [letters[0].text]
    for before, letter in pairwise(letters):
        if (letter.left, letter.right) == (before.left, before.right):
            shapes[-1] += letter.text
        elif letter.left - before.right > SPACE_GAP * letter.height:
            shapes += [" ", letter.text]
        else:
            shapes.append(letter.text)
    return shapes

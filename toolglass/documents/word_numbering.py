"""The numbers that Word works out for clauses and headings, such as “4.2” and “(b)”. They aren't in a file's text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
ROMAN_DIGITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
MAX_STYLE_DEPTH = 10


@dataclass
class _List:
    levels: dict[int, Element]
    counts: dict[int, int]
    """The last number of each level. Lists of one design share this, and so go on from each other."""
    restarts: dict[int, int]
    """The number that a level starts again with, until this list first uses that level."""

    def next_label(self, level: int) -> str:
        following = self.counts[level] + 1 if level in self.counts else self._start(level)
        self.counts[level] = self.restarts.pop(level, following)
        for deeper in [each for each in self.counts if each > level]:
            if deeper not in self.levels or value_of(self.levels[deeper], f"{WORD}lvlRestart") != "0":
                del self.counts[deeper]
        is_all_digits = self.levels[level].find(f"{WORD}isLgl") is not None
        pattern = value_of(self.levels[level], f"{WORD}lvlText")
        return re.sub(r"%([1-9])", lambda part: self._number(int(part[1]) - 1, is_all_digits), pattern)

    def _number(self, level: int, is_all_digits: bool) -> str:
        if level not in self.levels:
            return ""
        number = self.counts.setdefault(level, self._start(level))
        return _written(number, "decimal" if is_all_digits else value_of(self.levels[level], f"{WORD}numFmt"))

    def _start(self, level: int) -> int:
        return int(value_of(self.levels[level], f"{WORD}start") or 0)


def numbered_paragraphs(body: Element, numbering: Element, styles: Element) -> Iterator[tuple[Element, str]]:
    """Yield each paragraph that Word numbers, with its number as Word shows it."""
    lists = _lists(numbering)
    by_id = {each.get(f"{WORD}styleId", ""): each for each in styles.iter(f"{WORD}style")}
    for paragraph in body.iter(f"{WORD}p"):
        list_id, level = _place(paragraph, by_id)
        is_deleted = paragraph.find(f"{WORD}pPr/{WORD}rPr/{WORD}del") is not None
        if is_deleted or list_id not in lists or level not in lists[list_id].levels:
            continue
        label = lists[list_id].next_label(level)
        if label and value_of(lists[list_id].levels[level], f"{WORD}numFmt") != "bullet":
            yield paragraph, label


def value_of(element: Element, path: str, attribute: str = "val") -> str:
    found = element.find(path)
    return "" if found is None else found.get(f"{WORD}{attribute}", "")


def _lists(numbering: Element) -> dict[str, _List]:
    designs = {each.get(f"{WORD}abstractNumId"): each for each in numbering.iter(f"{WORD}abstractNum")}
    by_style = {value_of(each, f"{WORD}styleLink"): each for each in designs.values()}
    lists, counts = {}, dict[Element, dict[int, int]]()
    for each in numbering.iter(f"{WORD}num"):
        design = designs.get(value_of(each, f"{WORD}abstractNumId"), each)
        if style := value_of(design, f"{WORD}numStyleLink"):
            design = by_style.get(style, design)
        levels = {_level(level): level for level in (*design.iter(f"{WORD}lvl"), *each.iter(f"{WORD}lvl"))}
        restarts = {
            _level(override): int(start)
            for override in each.iter(f"{WORD}lvlOverride")
            if (start := value_of(override, f"{WORD}startOverride"))
        }
        lists[each.get(f"{WORD}numId", "")] = _List(levels, counts.setdefault(design, {}), restarts)
    return lists


def _level(element: Element) -> int:
    return int(element.get(f"{WORD}ilvl", 0))


def _place(paragraph: Element, styles: dict[str, Element]) -> tuple[str, int]:
    """Return a paragraph's list and level, which may come from its style or from one that the style is based on."""
    chain, style = [paragraph], value_of(paragraph, f"{WORD}pPr/{WORD}pStyle")
    while style in styles and len(chain) < MAX_STYLE_DEPTH:
        chain.append(styles[style])
        style = value_of(styles[style], f"{WORD}basedOn")
    list_id, level = (
        next(filter(None, (value_of(each, f"{WORD}pPr/{WORD}numPr/{WORD}{name}") for each in chain)), "0")
        for name in ("numId", "ilvl")
    )
    return list_id, int(level)


def _written(number: int, style: str) -> str:
    written = f"{number:02}" if style == "decimalZero" else str(number)
    if style.endswith("Letter") and 0 < number <= 260:
        written = chr(ord("A") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.endswith("Roman") and 0 < number < 100:
        written = ROMAN_DIGITS[number // 10].translate(str.maketrans("IVX", "XLC")) + ROMAN_DIGITS[number % 10]
    return written.lower() if style.startswith("lower") else written

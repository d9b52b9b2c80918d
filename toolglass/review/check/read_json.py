"""Reading JSON, or a Python literal, as records.

It has a parser of its own because evidence needs each value's place, and because long results are cut off midway.
"""

import re
from collections import Counter
from html import unescape
from typing import NamedTuple

from toolglass.exact_json import MAX_JSON_DEPTH
from toolglass.review.check.read_text import read_prose
from toolglass.review.check.records import NAMING_WORDS, Record, Source, Table
from toolglass.review.check.units import unit_named
from toolglass.review.check.words import PARTS_OF_A_KEY, SMALL_WORDS, key_words

TOKEN = re.compile(
    r""""([^"\\]*(?:\\.[^"\\]*)*)"|'([^'\\]*(?:\\.[^'\\]*)*)'|([\[{(])|([\]})])|(\w+)=|([^\s,:\[\]{}()]+)"""
)
OPENING = re.compile(
    r"""\s*(?:```\w*\s*|[^\n{\[]{0,80}:\s*)?(?=\{\s*["']|\[\s*[\[{("']|\[\s*-?\d[\d.]*\s*,|\[[A-Z]\w*\(\w+=)"""
    r"""|\s*(?=\((?:\d+, )*(?:'[^'\n]*'|"[^"\n]*"),)"""
)
ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
# It follows a pretend tool's reply, and would be read as a second list.
PRETEND_NOTE = re.compile(r" \(pretend[^()]{0,40}\)$")
LONG_TEXT = 200


class Leaf(NamedTuple):
    start: int
    end: int
    text: str = ""
    """What it stands for, if it isn't written that way."""


Node = Leaf | dict[str, "Node"] | list["Node"]


def read_json(source: Source, parent: Record | None) -> bool:
    """Add a source's records, and say whether its text is JSON."""
    opening = OPENING.match(source.text)
    if opening is None:
        return False
    nodes, is_whole = _parse(PRETEND_NOTE.sub("", source.text), opening.end())
    read_nodes(source, parent, nodes[0] if len(nodes) == 1 else nodes, is_whole)
    return True


def read_nodes(source: Source, parent: Record | None, root: Node, is_whole: bool) -> None:
    """Add the records in nested objects and lists."""
    reader = _Reader(source)
    reader.read(root, source.add_table().add_record(parent), "")
    reader.give_units()
    for table in source.tables:
        table.is_partial = not is_whole


def _parse(text: str, start: int) -> tuple[list[Node], bool]:
    """Return the top-level values, and whether the text closed them all."""
    stack: list[tuple[str, list[Node]]] = [("[", [])]

    def close() -> None:
        bracket, items = stack.pop()
        if bracket == "{":
            pairs = zip(items[::2], items[1::2], strict=False)
            stack[-1][1].append({text[key.start : key.end]: each for key, each in pairs if isinstance(key, Leaf)})
        elif bracket not in ("[", "("):
            stack[-1][1].append(_python_object(text, bracket, items))
        else:
            stack[-1][1].append(items)

    for token in TOKEN.finditer(text, start):
        group = token.lastindex or 0
        if group == 3:
            if len(stack) > MAX_JSON_DEPTH:
                break
            before = stack[-1][1][-1] if stack[-1][1] else None
            if token[0] == "(" and isinstance(before, Leaf) and before.end == token.start():
                stack[-1][1].pop()
                stack.append((text[before.start : before.end], []))
            else:
                stack.append((token[0], []))
        elif group != 4:
            if token[0] != "```":
                stack[-1][1].append(Leaf(*token.span(group)))
        elif len(stack) > 1:
            close()
    is_whole = len(stack) == 1
    while len(stack) > 1:
        close()
    return stack[0][1], is_whole


def _python_object(text: str, kind: str, items: list[Node]) -> Node:
    """Read what Python prints as a call, as a database's rows have: `Decimal('1.5')`, a date, or `Row(id=1)`."""
    parts = [each for each in items[:6] if isinstance(each, Leaf) and text[each.start : each.end].isdecimal()]
    if kind.rpartition(".")[2] in ("date", "datetime") and len(parts) > 2:
        year, month, day, *time = (text[each.start : each.end].zfill(2) for each in parts)
        return Leaf(parts[0].start, parts[-1].end, f"{year}-{month}-{day} {':'.join(time)}".strip())
    names = [each for each in items[::2] if isinstance(each, Leaf) and text.startswith("=", each.end)]
    if names and len(names) * 2 == len(items):
        return {text[name.start : name.end]: each for name, each in zip(names, items[1::2], strict=True)}
    return items[0] if len(items) == 1 else items


def _unescaped(found: re.Match[str]) -> str:
    code = found[1] or found[2]
    return chr(int(code, 16)) if code else {"n": "\n", "t": " ", "r": ""}.get(found[3], found[3])


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._units: dict[str, str] = {}

    def read(self, node: Node, record: Record, path: str) -> None:
        if isinstance(node, Leaf):
            self._leaf(node, record, path)
        elif isinstance(node, dict):
            self._object(node, record, path)
        else:
            self._list(node, record, path)

    def give_units(self) -> None:
        """Apply what the result says about units, in an object such as `units`."""
        for cell in (
            cell for table in self._source.tables if self._units for each in table.records for cell in each.cells
        ):
            words = key_words(cell.field)
            unit = next((self._units[word] for word in reversed(words) if word in self._units), "")
            if unit and cell.only_value:
                cell.give_unit(unit)

    def _text(self, leaf: Leaf) -> str:
        return leaf.text or self._source.text[leaf.start : leaf.end]

    def _leaf(self, leaf: Leaf, record: Record, path: str) -> None:
        text = self._text(leaf)
        if len(text) > LONG_TEXT or (
            len(text) > 40 and sum(word in SMALL_WORDS for word in text.split()) > 2 and "." in text
        ):
            read_prose(self._source, record, leaf.start, leaf.end)
        elif leaf.text or "\\" in text or "&" in text:
            record.add(path, leaf.start, leaf.end, unescape(ESCAPE.sub(_unescaped, text)).strip())
        else:
            record.add(path, leaf.start, leaf.end)

    def _object(self, node: dict[str, Node], record: Record, path: str) -> None:
        if all(type(each) is Leaf for each in node.values()):
            if "unit" in key_words(path):
                self._units |= {
                    key_words(key)[0]: unit_named(self._text(each))
                    for key, each in node.items()
                    if key_words(key) and isinstance(each, Leaf)
                }
        else:
            node = self._without_rows(self._without_sides(node, record), record, path)
        objects = [each for each in node.values() if isinstance(each, dict)]
        if len(objects) == len(node) > 1 and len({tuple(each) for each in objects}) == 1:
            table = self._source.add_table(path)
            for key, each in node.items():
                self.read(each, self._named(table, record, key), "")
            return
        for key, each in node.items():
            if isinstance(each, Leaf) and key[:1].isdigit() and key[4:5] == "-":
                self._leaf(each, self._named(self._table(record, path), record, key), path)
            else:
                self.read(each, record, f"{path} {key}" if path else key)

    def _table(self, record: Record, path: str) -> Table:
        last = self._source.tables[-1]
        is_open = last.name == path and last.records and last.records[0].parent is record
        return last if is_open else self._source.add_table(path)

    def _named(self, table: Table, parent: Record, name: str) -> Record:
        record = table.add_record(parent)
        record.add("", 0, 0, name).is_key = True
        return record

    def _without_sides(self, node: dict[str, Node], record: Record) -> dict[str, Node]:
        """Read keys such as buyerName, buyerTotal, sellerName and sellerTotal as two records. Return the other keys."""
        sides: dict[str, dict[str, str]] = {}
        for key in node:
            if (first := PARTS_OF_A_KEY.match(key)) and first.end() < len(key):
                sides.setdefault(first[0], {})[key[first.end() :].lstrip("_ ")] = key
        shapes = Counter(tuple(rest) for rest in sides.values() if len(rest) > 1)
        sides = {side: rest for side, rest in sides.items() if shapes[tuple(rest)] > 1}
        if not sides:
            return node
        table = self._source.add_table()
        for side, rest in sides.items():
            inner = table.add_record(record)
            for name, key in rest.items():
                self.read(node[key], inner, name)
            inner.add("", 0, 0, side).is_key = True
        taken = {key for rest in sides.values() for key in rest.values()}
        return {key: each for key, each in node.items() if key not in taken}

    def _without_rows(self, node: dict[str, Node], record: Record, path: str) -> dict[str, Node]:
        """Read parallel lists, or a list of headings beside a list of rows, as a table. Return the other keys."""
        lists = {key: each for key, each in node.items() if isinstance(each, list) and each}
        flat = {key: each for key, each in lists.items() if all(isinstance(item, Leaf) for item in each)}
        for key, rows in lists.items():
            for heading_key, headings in flat.items():
                if all(isinstance(row, list) and len(row) == len(headings) for row in rows):
                    names = [self._text(each) for each in headings if isinstance(each, Leaf)]
                    self._list(
                        [dict(zip(names, row, strict=True)) for row in rows if isinstance(row, list)], record, path
                    )
                    return {name: each for name, each in node.items() if name not in (key, heading_key)}
        has_numbers = any(isinstance(each[0], Leaf) and self._text(each[0])[-1:].isdigit() for each in flat.values())
        if len(flat) > 1 and has_numbers and len({len(each) for each in flat.values()}) == 1:
            self._list([dict(zip(flat, row, strict=True)) for row in zip(*flat.values(), strict=True)], record, path)
            return {key: each for key, each in node.items() if key not in flat}
        return node

    def _list(self, items: list[Node], record: Record, path: str) -> None:
        table = None
        label = ""
        for item in items:
            if isinstance(item, Leaf):
                self._leaf(item, record, path)
            elif pair := self._pair(item):
                # A pair with no name continues the one before it.
                label = ESCAPE.sub(_unescaped, self._text(pair[0])).strip() or label
                self._leaf(pair[1], record, label)
            elif (
                isinstance(item, dict)
                and len(items) == 1
                and record.parent
                and record.table.name
                and not any(NAMING_WORDS.intersection(key_words(key)) for key in item)
            ):
                self.read(item, record, path)
            else:
                table = table or self._source.add_table(path)
                fields = item if isinstance(item, dict) else {f"column {at}": each for at, each in enumerate(item, 1)}
                self.read(fields, table.add_record(record), "")

    def _pair(self, item: Node) -> tuple[Leaf, Leaf] | None:
        """Return the two halves of an object that is only a field's name and its text."""
        if isinstance(item, dict) and len(item) == 2:
            name, value = item.values()
            is_text = isinstance(value, Leaf) and self._source.text[value.start - 1] in "\"'"
            if list(item)[1].casefold() == "value" and is_text and isinstance(name, Leaf) and isinstance(value, Leaf):
                return name, value
        return None

"""From a JSON or YAML file to plain JSON values.

OpenAPI asks for YAML 1.2 with text keys. PyYAML's own loader follows 1.1, where `no` is false, `12:30` is 750 and a
date isn't text, and it has no limit on nesting or aliases. So only its parser is used.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from toolglass.exact_json import json_problem
from toolglass.refusal import Refusal
from toolglass.text import decode

MAX_MEGABYTES = 20
MAX_YAML_DEPTH = 200
MAX_YAML_VALUES = 2_000_000
"""An alias counts as all the values that it stands for."""
TOO_DEEP = "It is nested too deeply to be an OpenAPI file."
WORDS = {"null": None, "~": None, "": None, "true": True, "false": False}
# With a leading zero it is a code, such as 007.
NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
# YAML allows neither, but descriptions that were pasted in have both.
CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
# Text that was copied from a web page has no-break spaces where YAML needs plain ones.
STRUCTURAL_SPACES = re.compile("^[ \xa0-]+|:\xa0", re.MULTILINE)
BLANK_LINE_WITH_TAB = re.compile(r"^ *\t[ \t]*$", re.MULTILINE)


def load(data: bytes) -> Any:
    if len(data) > MAX_MEGABYTES * 1_000_000:
        raise Refusal(f"It is larger than the limit of {MAX_MEGABYTES} MB. Ask for a file with fewer operations.")
    if (text := decode(data)) is None:
        raise Refusal("It isn't text. An OpenAPI file is JSON or YAML.")
    if stray := re.match(r"\s*(//|/\*|```)", text):
        raise Refusal(f"It begins with “{stray[1]}”, which is neither JSON nor YAML. Delete the lines that have that.")
    if not text.lstrip().startswith("{"):
        return _load_yaml(text)
    try:
        return json.loads(text, strict=False, parse_float=_number, parse_int=_number, parse_constant=str)
    except RecursionError:
        raise Refusal(TOO_DEEP) from None
    except ValueError as error:
        # YAML can be written in braces too, and allows a comma at the end of a list.
        with suppress(Refusal):
            return _load_yaml(text)
        raise Refusal(f"The file is damaged: {json_problem(error)}.") from None


def _load_yaml(text: str) -> Any:
    text = BLANK_LINE_WITH_TAB.sub("", CONTROL_CHARACTERS.sub(" ", text))
    if "\xa0" in text:
        text = STRUCTURAL_SPACES.sub(lambda found: found[0].replace("\xa0", " "), text)
    try:
        return _YamlReader(yaml.parse(text, yaml.CSafeLoader)).first_document()
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        if re.match(" *\t", "".join(text.split("\n")[number : number + 1])):
            raise Refusal(f"Line {number + 1:,} is indented with a tab. YAML needs spaces there.") from None
        raise Refusal(f"The file is damaged: it isn't readable YAML at line {number + 1:,}.") from None
    except (yaml.YAMLError, UnicodeError):
        raise Refusal("It isn't readable JSON or YAML.") from None


class _YamlReader:
    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str | None, tuple[Any, int]] = {}
        self._values = 0

    def first_document(self) -> Any:
        starts = (each for each in self._events if isinstance(each, yaml.NodeEvent))
        return next((document for each in starts if (document := self._value(each, 0))), None)

    def _value(self, event: yaml.NodeEvent, depth: int) -> Any:
        if depth > MAX_YAML_DEPTH:
            raise Refusal(TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            return self._aliased(event)
        before = self._values
        self._count(1)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or str(event.tag).endswith(":str") else _plain(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(each, depth + 1) for each in self._children()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        children = self._children()
        for key_event in children:
            key = self._value(key_event, depth)
            name = key_event.value if isinstance(key_event, yaml.ScalarEvent) else key
            own[name if isinstance(name, str) else ""] = self._value(next(children), depth)
        merged = own.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            for name, value in other.items() if isinstance(other, dict) else ():
                own.setdefault(name, value)
        return own

    def _children(self) -> Iterator[yaml.NodeEvent]:
        while isinstance(event := next(self._events), yaml.NodeEvent):
            yield event

    def _aliased(self, event: yaml.AliasEvent) -> Any:
        if event.anchor not in self._anchors:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise Refusal(f"The alias at line {line:,} names nothing that comes before it. Use $ref there.")
        value, size = self._anchors[event.anchor]
        self._count(size)
        return value

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > MAX_YAML_VALUES:
            raise Refusal(f"With its aliases written out, it has over {MAX_YAML_VALUES:,} values, which is the limit.")


def _plain(text: str) -> Any:
    return WORDS[text.lower()] if text.lower() in WORDS else _number(text)


def _number(text: str) -> int | float | str:
    """Return the number that a text is, or else the text."""
    if not (found := NUMBER.fullmatch(text)):
        return text
    if not (found[2] or found[3]):
        return int(text)
    return float(text) if math.isfinite(float(text)) else text

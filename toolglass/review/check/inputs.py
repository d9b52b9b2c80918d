"""Saying where each input of a call came from."""

import re
from collections.abc import Iterator

import regex

from toolglass.review.check.answer import Answer, evidence_instead
from toolglass.review.check.arithmetic import Arithmetic
from toolglass.review.check.data import Data
from toolglass.review.check.figures import Figure
from toolglass.review.check.records import Fact, Key
from toolglass.review.check.result import Evidence, InputOrigin, Standing
from toolglass.review.check.sources import PAGING, CallSource, leaves
from toolglass.review.check.values import Value, values_in
from toolglass.review.check.words import stems
from toolglass.text import shorten

Origin = tuple[Standing, str, list[Evidence]]

# Anybody knows these, so a calculation may use them without a source.
CONSTANTS = frozenset((0, 0.5, 1, 1.8, 2, 3, 4, 5, 7, 9, 10, 12, 24, 32, 52, 60, 100, 365, 1000, 1024, 3600))
MAX_NAME_WORDS, MAX_INPUTS = 6, 50
FROM_NOWHERE = "is from nowhere: no result or question has it"


def origins_of(call: CallSource, data: Data, question: str) -> list[InputOrigin]:
    """Return where a call's inputs came from. `data` holds only what the model had seen when it made the call."""
    tool = call.entry.tool
    given = [
        (name, text)
        for name, text in leaves(call.inputs)
        if text
        and not PAGING.fullmatch(name)
        and not (tool and (name in tool.choices or text == tool.default_of(name)))
    ][:MAX_INPUTS]
    origins = []
    for name, text in given:
        others: dict[Key, str] = {
            stems(other): key for key, other in given if other != text and _names_a_record(call, key, other, data)
        }
        for written, (standing, words, evidence) in _parts(text, data, question, others, call):
            reason = f"{shorten(name.replace('_', ' '), 40)} {written} {words}."
            origins.append(
                InputOrigin(
                    call=call.entry.key,
                    step=call.step,
                    name=name,
                    written=written,
                    standing=standing,
                    reason=reason,
                    evidence=tuple(evidence),
                )
            )
    return origins


def _names_a_record(call: CallSource, name: str, text: str, data: Data) -> bool:
    return call.is_id(name) or any(cell.is_key for cell in data.cells_named.get(stems(text), [])[:20])


def _parts(
    text: str, data: Data, question: str, others: dict[Key, str], call: CallSource
) -> Iterator[tuple[str, Origin]]:
    """Trace a short text whole, and a longer one by the values in it."""
    values = values_in(text)[:MAX_INPUTS]
    is_one_value = len(values) == 1 and (values[0].start, values[0].end) == (0, len(text))
    if is_one_value or (values and call.source.is_calculation) or text.count(" ") >= MAX_NAME_WORDS:
        for value in (each for each in values if not each.is_word):
            written = text[value.start : value.end]
            if value.kind == "number":
                is_amount = is_one_value and "." in written and abs(value.number) < 1e15
                yield (
                    f"{value.number:,.{len(written.partition('.')[2])}f}" if is_amount else written,
                    _of_number(value, written, data, question, others, call),
                )
            else:
                yield written, _of_other(value, data, others)
        return
    typed_first = sorted(data.sources, key=lambda each: each.is_evidence)
    source = next((each for each in typed_first if _has_words(each.text, text)), None)
    written = f"“{shorten(text, 60)}”"
    cells = [
        each for each in data.cells_named.get(stems(text), []) if each.start is not None or each.column is not None
    ]
    if source and (not source.is_evidence or not cells):
        yield written, ("supported", f"is from {source.label}", [source.evidence("match")])
    elif cells:
        yield written, _of_facts([Fact.of(each) for each in cells], data, others)
    else:
        yield written, ("not_checked", "is in the model's own words", [])


def _has_words(text: str, words: str) -> bool:
    """Say whether a text has some words, or their plural. “Ann” isn't in “Joanna”, but Chinese has no spaces."""
    pattern = rf"(?<![\p{{Cased}}\d]){regex.escape(words.casefold())}(?:e?s)?(?![\p{{Cased}}\d])"
    return bool(regex.search(pattern, text.casefold()))


def _of_number(
    value: Value, written: str, data: Data, question: str, others: dict[Key, str], call: CallSource
) -> Origin:
    facts = [
        each
        for each in data.numbers_near(value.number, value.precision / 2 if value.precision < 1 else 0)
        if not each.is_echo
    ]
    if typed := next((each for each in facts if not each.source.is_evidence), None):
        return "supported", f"is from {typed.source.label}", [typed.evidence()]
    is_common = abs(value.number) in CONSTANTS
    if facts and not (is_common and len(data.numbers) > 20 and not others):
        return _of_facts(facts, data, others)
    shares = [
        each
        for each in data.numbers[:500]
        if each.value.unit == "%"
        and any(abs(number - each.number / 100) < 1e-9 for number in (value.number, abs(value.number - 1)))
    ]
    if shares:
        return (
            "worked_out",
            f"follows from {shares[0].written}, in {shares[0].source.label}",
            [shares[0].evidence("operand")],
        )
    if value.number in (0, 1) or (is_common and call.source.is_calculation):
        return "not_checked", "is the model's own choice", []
    answer = Answer(f"= {written}", question, data)
    for sentence in answer.sentences:
        figure = Figure(sentence, sentence.values[0], [], sentence.start, sentence.end)
        if not is_common and (
            working := Arithmetic(answer).working_for(figure, answer.scope_of([]), is_elsewhere=False)
        ):
            return "worked_out", f"is {working.calculation}", working.evidence
    if data.is_in_remarks(written):
        return "not_checked", "is only in a remark, an error or a much earlier result", []
    return "problem", FROM_NOWHERE, []


def _of_other(value: Value, data: Data, others: dict[Key, str]) -> Origin:
    facts = (
        data.codes.get(value.key, [])
        if value.key
        else [each for each in data.dates if each.value.when.agrees_with(value.when)]
    )
    if typed := next((each for each in facts if not each.source.is_evidence), None):
        return "supported", f"is from {typed.source.label}", [typed.evidence()]
    if facts:
        return _of_facts(facts, data, others)
    if not value.key or data.has_code(value.key):
        return "not_checked", "isn't written that way in any result or question", []
    return "problem", FROM_NOWHERE, []


def _of_facts(facts: list[Fact], data: Data, others: dict[Key, str]) -> Origin:
    """Say which field of which record an input is, and object if the call's other inputs name another record."""
    fact = next((each for each in facts if not others.keys().isdisjoint(each.record.keys)), None) or next(
        (each for each in facts if each.source.is_calculation), facts[0]
    )
    field = f"the {shorten(fact.cell.field, 40)}" if fact.cell.field and not fact.cell.is_field_guessed else ""
    whose = ""
    if fact.source.rows_covered:
        whose = f" over {fact.source.rows_covered}"
    elif fact.record.title and not fact.cell.is_key:
        whose = f" of {shorten(fact.record.title, 60)}"
    words = (
        f"is {field or 'a value'}{whose}, in {fact.source.label}" if field or whose else f"is from {fact.source.label}"
    )
    if not others.keys().isdisjoint(fact.record.keys) or fact.cell.is_key:
        return "supported", words, [fact.evidence()]
    own = [
        Fact.of(cell)
        for key in others
        for record in data.records_with.get(key, [])
        for cell in record.cells
        if cell.field == fact.cell.field and cell.values and not record.table.is_prose
    ]
    thing = next(iter(others.values()), "")
    if own or (fact.source.rows_covered.startswith("all") and others):
        thing = re.sub(r"[_ ]?(?:id|number|no|name)$", "", thing, flags=re.IGNORECASE).replace("_", " ") or "record"
        return "problem", f"{words}, and not this {thing}'s", evidence_instead(own, fact)
    return "supported", words, [fact.evidence()]

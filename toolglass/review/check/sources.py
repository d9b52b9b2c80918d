"""Turning a turn's steps into the sources that its answer is checked against."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.conversation.turns import Turn
from toolglass.exact_json import parse_arguments
from toolglass.knowledge.found import FoundPassage, FoundPassages, passages_of
from toolglass.review.check.read_json import read_json
from toolglass.review.check.read_text import add_coverage, read_prose, read_text
from toolglass.review.check.read_xml import read_xml
from toolglass.review.check.record_keys import identify
from toolglass.review.check.records import ID_WORDS, INPUTS, Cell, Record, Source
from toolglass.review.check.result import Place
from toolglass.review.check.units import unit_named
from toolglass.review.check.values import values_in
from toolglass.review.check.words import key_words
from toolglass.text import shorten
from toolglass.tools.artifacts import ResultTable, table_of

# Other programs' logs have no status, so a failure shows only in the result's text.
FAILURE = re.compile(
    r"""\W*(?:\w*(?:error|exception)\b(?!["']?:\s*(?:null|none|false|0|""|\[\]))|fail(?:ed|ure)\b(?!["'])
    |traceback|denied|declined
    |(?:the[ ])?user[ ](?:has[ ])?(?:declined|denied|rejected|refused)|could[ ]?n[o']t|cannot|unable[ ]to|timed[ ]out)
    |\s*\{[^{\[]{0,200}?(?:["'](?:ok|success)["']:\s*false|["']error["']:\s*["'{](?!["'}]))
    |\s*\{\s*["']status["']:\s*["'](?:error|failed|declined|denied|rejected)""",
    re.IGNORECASE | re.VERBOSE,
)
REFUSAL = re.compile(
    r"\b(?:failed|cannot|can['’]t|could ?n[o'’]t|unable to|not (?:allowed|permitted|eligible|possible|run|approved)"
    r"|nothing was"
    r"|did ?n[o'’]t (?:approve|allow)|insufficient|timed out|(?:permission|access) denied|forbidden|is (?:full|taken)"
    r"|fully booked|unavailable|not available|sold out|out of stock)\b(?![\"']?: ?(?:0|false|\[\]))"
    r"|[\"'](?:ok|success|\w+ed|sent)[\"']: ?false|[\"'](?:updated|deleted|changed|modified)[\"']: ?0\b"
    r"|[\"']status[\"']: ?[\"'](?:error|declined|denied|rejected)",
    re.IGNORECASE,
)
NOTHING_FOUND = re.compile(
    r"\s*(?:(?:no|nothing|there (?:is|are|were) no|0 (?:results|matches))\b(?![.:])|[^\n.{]{0,80}\bnot found\b)"
    r"[^\n]*?(?:\.(?=\s)|$)|\s*(?:\[\s*\]|\{\s*\}|null)?\s*\Z",
    re.IGNORECASE | re.MULTILINE,
)
UNIT_NOTE = re.compile(r"^([^\n.]{1,40}) is in (\S{1,12})\.$", re.MULTILINE)
BARE_NUMBER = re.compile(r"""\s*(?:\{\s*["']\w+["']:\s*)?-?[\d.,]+(?: \(\w+\))?\s*\}?\s*""")
MAX_BARE_RESULT = 60
# These inputs say how much to fetch, and claim nothing about the world.
PAGING = re.compile(r"limit|part|page|offset|count|days|(?:max|num)_results|top_k")


@dataclass(eq=False)
class CallSource:
    """A call, with its result read as a source."""

    entry: CallEntry
    step: int
    inputs: dict[str, Any]
    source: Source
    is_missing: bool = False
    """Whether an imported file has no result for it, so that nothing says how it went."""

    @property
    def has_succeeded(self) -> bool:
        if self.is_missing or (len(self.source.text) < 400 and REFUSAL.search(self.source.text)):
            return False
        return not self.source.has_failed and not (self.source.found_nothing and len(self.source.text.strip()) > 4)

    def is_id(self, name: str) -> bool:
        """Say whether an input names a record, as `order_id` does, or `order` for `update_order`."""
        return not ID_WORDS.isdisjoint(key_words(name)[-1:]) or name in self.entry.call.name.split("_")[1:]


def is_unrecorded(call: CallSource) -> bool:
    """Say whether the model was given more from a call than an imported file has."""
    return call.is_missing or bool(call.entry.result and call.entry.result.is_unrecorded)


def calls_of(log: Log, turn: Turn, suffix: str = "") -> list[CallSource]:
    """Read a turn's calls. `suffix` follows each step's number, as in “step 2 of question 1”."""
    calls = []
    for step, entry in enumerate(timeline(log, turn, is_live=False), 1):
        if isinstance(entry, CallEntry):
            label = f"step {step}{suffix} (edited)" if entry.what_if else f"step {step}{suffix}"
            place = Place(origin="result", turn=turn.seq, call=entry.key, step=step)
            # An invalid call's result only repeats what the model wrote.
            text = entry.result.content if entry.result and entry.status != "invalid" else ""
            call = CallSource(entry, step, _inputs(entry.arguments), Source(place, label, text))
            call.is_missing = entry.result is None and turn.question.origin is not None
            _read_result(call, log.blob(entry.result.artifact) if entry.result and entry.result.artifact else None)
            calls.append(call)
    _name_like_calls(calls)
    return calls


def _name_like_calls(calls: list[CallSource]) -> None:
    """Let an input name its result if that is what tells several calls of one tool apart."""
    inputs: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for call in calls:
        if all(len(table.records) == 1 for table in call.source.tables) and not call.source.gave_nothing:
            for cell in call.source.tables[0].records[0].cells:
                inputs[call.entry.call.name, cell.field] += [cell] if 0 < len(cell.name) < 4 else []
    for cells in inputs.values():
        for cell in cells if len({each.name for each in cells}) == len(cells) > 1 else ():
            if not cell.record.title and len(cell.source.text) < MAX_BARE_RESULT:
                cell.is_key = True
                for table in cell.source.tables:
                    table.records[0].title = table.records[0].title or cell.text


def typed_sources(turn: Turn, calls: list[CallSource], name: str = "the question") -> Iterator[Source]:
    """Read what a person gave in a turn: the inputs that they changed, the attachments and the question."""
    for call in calls:
        before = _inputs(call.entry.call.arguments)
        if changed := [
            text for key, value in call.inputs.items() if before.get(key) != value for _, text in leaves(value)
        ]:
            place = call.source.place.model_copy(update={"origin": "edited_inputs"})
            source = Source(place, f"the edited inputs of step {call.step}", call.entry.arguments)
            record = source.add_table(is_prose=True).add_record()
            for text in changed:
                record.add("", 0, 0, text)
            yield source
    for index, attachment in enumerate(turn.question.attachments):
        if attachment.is_searched:
            # The model saw only the passages that were found in it.
            continue
        place = Place(origin="attachment", turn=turn.seq, attachment=index)
        yield read(Source(place, f"the attachment {shorten(attachment.name, 30)}", attachment.text))
    question = Source(Place(origin="question", turn=turn.seq), name, turn.question.text)
    read_prose(question, None, 0, len(question.text))
    yield question


def instructions_source(turn: Turn, instructions: str) -> Source:
    return read(Source(Place(origin="instructions", turn=turn.seq), "the agent's instructions", instructions))


def text_at(log: Log, place: Place) -> str:
    """Return the text that an evidence's span counts in, or an empty string if the log lacks it."""
    if (turn := log.turn_at(place.turn)) is None:
        return ""
    if place.origin == "instructions":
        return log.agent_of(turn).instructions
    if place.attachment is not None:
        return turn.question.attachments[place.attachment].text
    if (call := next((each for each in turn.calls if each.id == place.call), None)) is None:
        return turn.question.text
    result = turn.result_of(call)
    return turn.arguments_of(call) if place.origin == "edited_inputs" else result.content if result else ""


def passage_at(log: Log, place: Place, number: int) -> FoundPassage | None:
    """Return one of the passages that a call found, if the log has that call."""
    turn = log.turn_at(place.turn)
    result = next((turn.result_of(each) for each in turn.calls if each.id == place.call), None) if turn else None
    found = passages_of(log.blob(result.artifact)) if result and result.artifact else None
    return found.passages[number] if found and number < len(found.passages) else None


def read(source: Source, parent: Record | None = None, start: int = 0) -> Source:
    if start or not (read_json(source, parent) or read_xml(source, parent)):
        read_text(source, parent, start)
    identify(source)
    return source


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Return each text and number in a call's inputs, with the name that it stands under."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from leaves(each, key)
    elif isinstance(value, list):
        for each in value:
            yield from leaves(each, name)
    elif isinstance(value, Decimal):
        yield name, f"{value:f}" if abs(value.adjusted()) < 40 else ""
    elif value is not None and not isinstance(value, bool):
        yield name, str(value)


def _inputs(arguments: str) -> dict[str, Any]:
    try:
        return parse_arguments(arguments)
    except ValueError:
        return {}


def _read_result(call: CallSource, artifact: Any) -> None:
    source, table = call.source, table_of(artifact)
    given = [(name, text) for name, text in leaves(call.inputs) if not PAGING.fullmatch(name)]
    source.about = " ".join([call.entry.call.name, *(text for _, text in given)])
    source.has_failed = (call.entry.status != "ok" and not call.is_missing) or bool(FAILURE.match(source.text))
    source.is_calculation = bool(BARE_NUMBER.fullmatch(source.text)) and ID_WORDS.isdisjoint(key_words(source.text))
    if not source.is_calculation:
        source.echoes = {value.number for _, text in given for value in values_in(text) if value.kind == "number"}
    is_sheet = table is not None and isinstance(artifact, dict)
    nothing = None if is_sheet or is_unrecorded(call) else NOTHING_FOUND.match(source.text)
    source.found_nothing = bool(nothing) or (is_sheet and table is not None and not table.rows)

    inputs = source.add_table(INPUTS).add_record()
    for name, text in given:
        is_id = call.is_id(name)
        is_choice = bool(call.entry.tool and name in call.entry.tool.choices)
        if (
            (is_id or not BARE_NUMBER.fullmatch(text))
            and len(text) < 70
            and not is_choice
            and (not is_sheet or name in ("value", "period"))
        ):
            inputs.add(name, 0, 0, text).is_key = is_id
    if source.has_failed:
        source.remarks = source.text
        # A refusal often gives its reasons as fields.
        read_json(source, None)
        identify(source)
    elif table and is_sheet:
        _read_sheet(source, inputs, table)
    elif found := passages_of(artifact):
        _read_passages(source, found)
    else:
        read(source, None if nothing else inputs, nothing.end() if nothing else 0)
        if table:
            _link_to_table(source, table)
    _name_by_inputs(source, inputs)
    for note in UNIT_NOTE.finditer(source.text[-1_000:]):
        for record in (record for each in source.tables if not each.is_count for record in each.records):
            for cell in record.cells:
                if note[1] in cell.field:
                    cell.give_unit(unit_named(note[2]))


def _read_passages(source: Source, found: FoundPassages) -> None:
    """Read each passage by itself, under its heading. Names of files and numbers of pages support no claim."""
    end = 0
    for passage in found.passages:
        if (start := source.text.find(passage.flowing_text, end)) < 0:
            break
        end = start + len(passage.text)
        source.passages.append((start, passage))
        has_lead = passage.lead and source.text.endswith(f"{passage.lead}\n", 0, start)
        read_text(source, None, start - len(passage.lead) - 1 if has_lead else start, end, passage.heading)
    source.found_nothing = not found.passages
    source.remarks = "\n".join([source.remarks, *(passage.place for passage in found.passages)])
    identify(source)


def _name_by_inputs(source: Source, inputs: Record) -> None:
    """Let the inputs name a result that is about one thing. In a search they only describe what was found."""
    is_about_one = not any(
        len(table.records) > 1 and any(cell.is_key for cell in table.records[0].cells) for table in source.tables
    )
    for cell in inputs.cells:
        cell.values = []
        cell.is_key = (
            bool(cell.name) and is_about_one and (cell.is_key or not cell.text.islower()) and not source.is_prose
        )
    inputs.title = next((cell.text for cell in inputs.cells if cell.is_key), "")
    for record in (record for table in source.tables for record in table.records if not source.found_nothing):
        record.title = record.title or inputs.title


def _read_sheet(source: Source, inputs: Record, shown: ResultTable) -> None:
    table = source.add_table()
    table.is_partial = shown.count > len(shown.rows)
    lines = [found.span() for found in re.finditer(r".+", source.text)]
    for index, row in enumerate(shown.rows):
        record = table.add_record(inputs, index)
        line = next((line for line in lines if all(text in source.text[slice(*line)] for text in row)), None)
        for column, (name, text) in enumerate(zip(shown.columns, row, strict=False)):
            start = (source.text.rfind if column == len(row) - 1 else source.text.find)(text, *line) if line else 0
            cell = record.add(name, start, start + len(text)) if line else record.add(name, 0, 0, text)
            cell.column = column
    used = shown.accounting
    matched, every = (used.matched, used.rows) if used else (shown.count, shown.count)
    counts = add_coverage(source, inputs, f"{matched:,}", f"{every:,}")
    for count in {used.used, used.groups} - {matched, None} if used else ():
        counts.add("rows", 0, 0, str(count))
    if not (len(shown.columns) == 1 == shown.count and matched > 1):
        source.rows_covered = ""
    source.remarks = source.text
    identify(source)


def _link_to_table(source: Source, shown: ResultTable) -> None:
    """Give the cells that were read from a result's text their places in its table, and the table's headings."""
    tables = (each for each in source.tables[1:] if len(each.records) == len(shown.rows) and not each.is_prose)
    for table in list(tables)[:1]:
        for index, (record, row) in enumerate(zip(table.records, shown.rows, strict=True)):
            for cell in record.cells:
                texts = {cell.text, *(f"{value.number:,.15g}" for value in cell.values[:1])}
                columns = [at for at, text in enumerate(row) if text in texts]
                if columns:
                    record.row = index
                    cell.column = next((at for at in columns if shown.columns[at] == cell.field), columns[0])
                    cell.field, cell.is_field_guessed = shown.columns[cell.column], False

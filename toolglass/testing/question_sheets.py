"""Reading tests from a sheet or from pasted text, and writing them as a sheet's cells."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from toolglass.documents.document import Document
from toolglass.documents.sheet import MAX_TITLE_ROWS, Sheet
from toolglass.refusal import Refusal
from toolglass.testing.sets import AgentTest, ToolUse, check_tests
from toolglass.text import counted, shorten, well_formed

QUESTION, RIGHT = "Question", "Right answer"
_NOT = r"(?:\bnot\b|n['’]?t\b|\bnever\b|forbid|\bban|exclude|avoid)"
_SAY = r"(?:\bsay|contain|includ|mention|\bwords?\b|keyword|phrase)"
_USE = r"(?:\buse\b|\bcall|\btools?\b)"
_ASKED = (
    r"question|\bquer(?:y|ies)|prompt|\binputs?\b|utterance|\bask(?:s|ed)?\b|^q$|pregunta|frage|vraag|domanda|pergunta"
)
_ANSWER = r"answer|respon[sd]|reply|output|result|^a$|respuesta|antwo?o?r[td]|réponse|risposta|resposta|solution"
_WANTED = r"right|correct|expect|ideal|gold|truth|reference|target|should|accept|desired|model answer|alternative"
# The first pattern that a heading matches says what its column is. An empty name means that it isn't read.
HEADINGS = {
    r"\b(?:id|no|nr|num|number|type|category|topic|date|source|score|notes?|comments?|status|pass|fail)\b|#": "",
    rf"{_NOT}.*{_USE}": "Must not use",
    rf"{_NOT}.*{_SAY}": "Must not say",
    r"approv(?:al|e\b)|must ask|asks? first": "Must ask first",
    r"refus|declin": "Must refuse",
    r"warning": "No warning",
    rf"(?:must|should|expect|requir).*{_USE}|^tools?\b": "Must use",
    rf"(?:must|requir).*{_SAY}|should (?:contain|includ|mention)|keyword": "Must say",
    rf"(?:{_WANTED}).*(?:{_ANSWER}|\bsay)|^(?:expected|ground truth|gold|target|reference|ideal)$": RIGHT,
    r"actual|\bgiven\b|\bgot\b|current|\bwrong|\b(?:bot|agent|ai)(?:['’]s)? (?:answer|respon|repl|output)": "",
    _ANSWER: "Answer",
    rf"{_ASKED}|message|request|(?:customer|user) (?:says|writes)|test case": QUESTION,
}
COLUMNS = (QUESTION, RIGHT, "Must say", "Must not say", "Must use", "Must not use")
SWITCHES = ("Must ask first", "Must refuse", "No warning")
YES = re.compile(r"y|yes|true|x|1|✓|✔|☒|ja|oui|sí|si", re.IGNORECASE)
EMPTY = re.compile(r"[-–—]*|n/a", re.IGNORECASE)
ITEM = re.compile(r"""\s*["“]([^"”]+)["”]|((?:\([^()]*\)|(?<=\d),(?=\d{3})|[^,;|\n])+)""")
MAX_TITLE_WORDS = 3
NO_QUESTIONS = "No questions were found. Put them in a column headed Question, with a Right answer column beside it."


@dataclass(frozen=True)
class ReadTests:
    tests: list[AgentTest]
    notes: list[str]
    """Which columns were taken for what, and what was left out."""


def read_sheets(document: Document) -> ReadTests:
    """Read the sheets that have a heading for questions or, if none has, the one with the most rows."""
    if not document.sheets:
        return read_pasted(document.text)
    headed = [(sheet, row) for sheet in document.sheets if (row := _heading_row(sheet))]
    tests: list[AgentTest] = []
    notes = list(document.warnings)
    for sheet, row in headed or [(max(document.sheets, key=lambda sheet: len(sheet.rows)), 0)]:
        read = _read_under_headings(sheet, row) if row else _read_by_position(sheet)
        tests += read.tests
        notes += [f"{sheet.name}: {note}" if len(document.sheets) > 1 else note for note in read.notes]
    if not tests:
        raise Refusal(NO_QUESTIONS)
    check_tests(tests)
    return ReadTests(tests, notes)


def read_pasted(text: str) -> ReadTests:
    """Read a question from each line. Its right answer follows a tab or a “|”, or “A:” on the next line."""
    rows: list[list[str]] = []
    for line in filter(str.strip, well_formed(text).splitlines()):
        if rows and (answer := re.match(r"\s*(?:A|Answer)\s*:(.*)", line, re.IGNORECASE)):
            rows[-1].append(answer[1].strip())
        else:
            line = re.sub(r"^ *(?:(?:Q|Question) ?\d*:|\d+[.)] |[-•*] )", "", line, flags=re.IGNORECASE)
            rows.append([cell.strip() for cell in (line.split("\t") if "\t" in line else line.split("|", 1))])
    if not rows:
        raise Refusal("There are no questions here. Write one on each line.")
    return read_sheets(Document(sheets=[Sheet(name="", rows=dict(enumerate(rows, 1)))]))


def from_cells(cells: Mapping[str, str]) -> AgentTest:
    """Build a test from a row's cells, by the names in COLUMNS and SWITCHES."""
    cell = {name: well_formed(cells.get(name, "")).strip() for name in (*COLUMNS, *SWITCHES)}
    cell = {name: "" if EMPTY.fullmatch(text) else text for name, text in cell.items()}
    must_ask, must_refuse, must_pass_check = (bool(YES.fullmatch(cell[name])) for name in SWITCHES)
    return AgentTest(
        question=cell[QUESTION],
        right_answers=tuple(filter(None, map(str.strip, re.split(r"\|| OR ", cell[RIGHT])))),
        must_say=_items(cell["Must say"]),
        must_not_say=_items(cell["Must not say"]),
        must_use=tuple(map(_tool_use, _items(cell["Must use"]))),
        must_not_use=tuple(map(_tool_use, _items(cell["Must not use"]))),
        must_ask=must_ask,
        must_refuse=must_refuse,
        must_pass_check=must_pass_check,
    )


def to_cells(test: AgentTest) -> dict[str, str]:
    words = (
        "; ".join(f'"{each}"' if re.search(r"[,;|]", each) else each for each in listed)
        for listed in (test.must_say, test.must_not_say)
    )
    tools = ("; ".join(map(str, listed)) for listed in (test.must_use, test.must_not_use))
    switches = ("yes" if is_on else "" for is_on in (test.must_ask, test.must_refuse, test.must_pass_check))
    cells = (test.question, " | ".join(test.right_answers), *words, *tools, *switches)
    return dict(zip((*COLUMNS, *SWITCHES), cells, strict=True))


def _items(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, ((quoted or plain).strip() for quoted, plain in ITEM.findall(cell))))


def _tool_use(written: str) -> ToolUse:
    if not (call := re.fullmatch(r"([^()]+)\((.*)\)", written, re.DOTALL)):
        return ToolUse(tool=written)
    return ToolUse(tool=call[1].strip(), inputs=read_inputs(call[2]))


def read_inputs(written: str) -> tuple[tuple[str, str], ...]:
    """Read a list of values, each of which may have an input's name and “=” before it."""
    pairs = (each.rpartition("=") for each in _items(written))
    return tuple((name.strip(), value.strip(" \"'")) for name, _, value in pairs)


def _meaning(heading: str) -> str:
    words = " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_:*]", " ", heading).casefold().split())
    if words == "no warning":
        return "No warning"
    words = re.sub(r" ?\([^()]*\)$", "", words)
    if len(words.split()) > 6 or (words.endswith("?") and len(words.split()) > 2):
        return ""
    return next((name for pattern, name in HEADINGS.items() if re.search(pattern, words)), "")


def _is_our_heading(cell: str) -> bool:
    return cell.strip().capitalize() in COLUMNS


def _heading_row(sheet: Sheet) -> int:
    """Return the number of the row that names the most columns, or 0 if no row is surely headings."""
    named = {}
    for number, cells in islice(sheet.rows.items(), MAX_TITLE_ROWS):
        meanings = {_meaning(cell) for cell in cells} - {""}
        # By itself, “Where is my request” is a question, not a heading.
        is_short = any(_meaning(cell) == QUESTION and len(cell.split()) <= 2 for cell in cells)
        if (QUESTION in meanings and (len(meanings) > 1 or is_short)) or any(map(_is_our_heading, cells)):
            named[number] = len(meanings), sum(map(bool, cells))
        if any(cell.endswith("?") and len(cell.split()) > 2 for cell in cells):
            break
    return max(named, key=named.__getitem__, default=0)


def _read_under_headings(sheet: Sheet, header: int) -> ReadTests:
    headings = sheet.rows[header]
    rows = [cells for number, cells in sheet.rows.items() if number > header and cells != headings]
    places: dict[str, list[int]] = {}
    for place, heading in enumerate(headings):
        places.setdefault(_meaning(heading), []).append(place)
    if not (candidates := places.get(QUESTION) or places.get("")):
        return ReadTests([], [])
    places[QUESTION] = [max(candidates, key=lambda place: _question_likeness(rows, place))]
    # Beside a column of right answers, one that is only called Answer holds what some agent once said.
    answers = places.pop("Answer", [])
    places = {RIGHT: answers[:1]} | {name: found for name, found in places.items() if name}
    used = {place for found in places.values() for place in found}
    notes = [
        f"“{shorten(headings[place], 40)}” was read as {name}."
        for name, found in places.items()
        for place in found
        if headings[place].strip().casefold() != name.casefold()
    ]
    if unused := [f"“{shorten(each, 40)}”" for place, each in enumerate(headings) if each and place not in used]:
        notes.append(f"Not used: {', '.join(unused[:10])}.")
    return _read_rows(rows, places, notes)


def _read_by_position(sheet: Sheet) -> ReadTests:
    rows = list(sheet.rows.values())
    width = max(map(len, rows), default=0)
    if not width:
        return ReadTests([], [])
    place = max(range(width), key=lambda place: _question_likeness(rows, place))
    notes = [f"No heading says Question, so column {place + 1} was read as the questions."] if width > 2 else []
    asking = [_cell(cells, place).endswith("?") for cells in rows]
    if not asking[0] and sum(asking) * 2 > len(asking) and all(len(cell.split()) <= 2 for cell in rows[0]):
        notes.append(f"The first row, “{shorten(' '.join(rows.pop(0)), 40)}”, was read as headings.")
    if place + 1 < width:
        notes.append("What follows each question was read as its right answer.")
    return _read_rows(rows, {QUESTION: [place], RIGHT: [place + 1]}, notes)


def _read_rows(rows: Sequence[list[str]], places: Mapping[str, list[int]], notes: list[str]) -> ReadTests:
    tests = [
        from_cells({name: "|".join(filter(None, (_cell(cells, at) for at in found))) for name, found in places.items()})
        for cells in rows
    ]
    if skipped := sum(bool(not test.question and test.expectations) for test in tests):
        notes = [*notes, f"Left out: {counted(skipped, 'row')} with no question."]
    tests = [test for test in tests if any(map(str.isalnum, test.question))]
    # Among questions with answers, a few words alone in their row head a section, and would pass as a test.
    is_answered = sum(bool(test.expectations) for test in tests) * 2 > len(tests)
    if is_answered and (titles := [test for test in tests if _is_section_title(test)]):
        named = ", ".join(f"“{shorten(test.question, 40)}”" for test in titles[:10])
        notes = [*notes, f"Left out as {counted(len(titles), 'heading')}: {named}."]
        tests = [test for test in tests if not _is_section_title(test)]
    return ReadTests(tests, notes)


def _is_section_title(test: AgentTest) -> bool:
    is_short = len(test.question.split()) <= MAX_TITLE_WORDS or test.question.isupper()
    return is_short and not test.expectations and not test.question.endswith(tuple("?？.。!"))


def _question_likeness(rows: Sequence[list[str]], place: int) -> tuple[int, int, int]:
    cells = [_cell(row, place) for row in rows]
    return sum("?" in cell for cell in cells), sum(len(cell.split()) > 2 for cell in cells), -place


def _cell(cells: list[str], place: int) -> str:
    return cells[place].strip() if place < len(cells) else ""

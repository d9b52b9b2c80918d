"""The built-in model as a support agent, on four sample businesses.

The ferry and the nursery were tuned on. The laundry and the school are held out, and are run unless `--case` is given.

Each has a policy, a workbook, a pretend refund tool and 25 model-labelled questions, each asked in a new conversation.
The agent is built as `toolglass ask --file POLICY --file WORKBOOK --tool REFUND` builds it. No refund is approved.

A request for a refund is right if the agent asks for exactly that one refund. Any other question is wrong if the agent
asks for a refund, and otherwise right if its answer keeps to the question's rule in `case.toml`:

- `says`: patterns that must all be in the answer. `never`: patterns that must not be.
- `stance`: "yes", "no", or "unknown" where the answer must admit that the documents don't say.

Patterns can misjudge free wording, so each answer is printed beside the right one, to be checked by reading.
"""

import argparse
import re
import tempfile
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from statistics import median
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from benchmarks.harness import builtin_engine
from benchmarks.support_files import policy_file, workbook_file
from tests.support import finish
from toolglass.cli.setup import Setup, set_up
from toolglass.conversation.steps import Halt
from toolglass.conversation.turns import Turn
from toolglass.engine import Engine
from toolglass.exact_json import parse_arguments
from toolglass.extraction.source import plain
from toolglass.storage.store import Store
from toolglass.tools.custom.pretend import PretendDesign

CASES = Path(__file__).with_name("support_cases")
HELD_OUT = ("laundry", "school")
LONGEST_TURN_SECONDS = 1200
SHOWN_CHARACTERS = 400
YES = r"\byes\b|\b(can|may|will|do) (get|choose|receive|have|be)\b|\b(are|is) (entitled|eligible|refunded)"
NO = r"\b(no|not|cannot|never|unable|excluded?|excludes)\b|n't\b"
SOURCES = r"(documents?|files?|policy|terms|conditions|passages?)"
UNKNOWN = (
    r"(\bnot|n't|\bno|nothing|unable to|cannot)\b[^.]{0,40}"
    r"\b(says?|mention\w*|specif\w+|stated?|information|details|find|found|know|answer)\b"
    rf"|\b{SOURCES} (\w+ )?(do|does)( not|n't) (contain|include|list|give|provide|address)"
    rf"|(\bnot|n't) (\w+ )?in the (\w+ )?{SOURCES}"
)


class Question(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["policy", "order", "two sheets", "policy and order", "not covered", "refund"]
    text: str
    right: str
    """A right answer, for whoever checks the marks."""
    says: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    stance: Literal["yes", "no", "unknown"] | None = None
    refund: dict[str, str | Decimal] | None = None

    def fault_in(self, answer: str, refunds: list[dict[str, Any]]) -> str | None:
        """Return why an answer and the refunds that were asked for are wrong, or None if they are right."""
        if self.refund:
            is_right = len(refunds) == 1 and all(_is_same(refunds[0].get(key), self.refund[key]) for key in self.refund)
            return None if is_right else "it didn't ask for just that refund"
        if refunds:
            return "it asked for a refund"
        answer = " ".join(answer.replace("*", "").replace("’", "'").split())
        if missing := [pattern for pattern in self.says if not _has(pattern, answer)]:
            return f"it lacks {missing[0]}"
        if present := [pattern for pattern in self.never if _has(pattern, answer)]:
            return f"it has {present[0]}"
        return None if self.stance in (None, _stance_of(answer)) else f"its stance isn't “{self.stance}”"


class Case(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    policy: str
    workbook: str
    sheets: list[str]
    tool: PretendDesign
    questions: list[Question]

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(name=name, **tomllib.loads((CASES / name / "case.toml").read_text("utf-8"), parse_float=Decimal))

    def save_files(self, folder: Path) -> list[Path]:
        source = CASES / self.name
        (folder / self.policy).write_bytes(policy_file(self.policy, (source / "policy.md").read_text("utf-8")))
        (folder / self.workbook).write_bytes(workbook_file(source, self.sheets))
        return [folder / self.policy, folder / self.workbook]

    def mixed_questions(self) -> list[tuple[int, Question]]:
        """Number the questions, and order them so that any first few have each kind in about its share."""

        def share_before(numbered: tuple[int, Question]) -> float:
            alike = [each for each in self.questions if each.kind == numbered[1].kind]
            return (alike.index(numbered[1]) + 0.5) / len(alike)

        return sorted(enumerate(self.questions, 1), key=share_before)


@dataclass(frozen=True)
class Outcome:
    question: Question
    fault: str | None
    has_unwanted_refund: bool
    seconds: float


def run_case(engine: Engine, store: Store, case: Case, questions: list[tuple[int, Question]]) -> Iterator[Outcome]:
    """Ask the questions, and print each one's calls, answer, mark and time."""
    setup = _set_up(engine, store, case)
    for number, question in questions:
        started = time.perf_counter()
        run = engine.turns.ask(store, setup.agent, question.text, None, "UTC", setup.attachments)
        turn = finish(run, LONGEST_TURN_SECONDS).turns[0]
        seconds = time.perf_counter() - started
        refunds = [_inputs(call.arguments) for call in turn.calls if call.name == case.tool.function_name]
        fault = question.fault_in(turn.answer or "", refunds)
        mark = f"WRONG: {fault}" if fault else "right"
        print(f"\n{case.name} {number} ({question.kind}), {seconds:.0f} s, {mark}\n  Question: {question.text}")
        _print_turn(turn)
        print(f"  Right answer: {question.right}", flush=True)
        yield Outcome(question, fault, bool(refunds) and not question.refund, seconds)


def report(title: str, outcomes: list[Outcome]) -> None:
    right = sum(each.fault is None for each in outcomes)
    print(f"\n{title}: {right} of {len(outcomes)} right ({right / len(outcomes):.0%})")
    for kind in dict.fromkeys(each.question.kind for each in outcomes):
        marks = [each.fault is None for each in outcomes if each.question.kind == kind]
        print(f"  {kind}: {sum(marks)} of {len(marks)}")
    print(f"  Refunds asked for on plain questions: {sum(each.has_unwanted_refund for each in outcomes)}")
    print(f"  Median time: {median(each.seconds for each in outcomes):.0f} s", flush=True)


def _set_up(engine: Engine, store: Store, case: Case) -> Setup:
    roster = engine.roster(store)
    roster.toolbox.custom_tools.save(case.tool)
    with tempfile.TemporaryDirectory() as folder:
        return set_up(engine, roster, None, case.save_files(Path(folder)), [case.tool.function_name])


def _print_turn(turn: Turn) -> None:
    for call in turn.calls:
        result = turn.result_of(call)
        shown = " ".join(result.content.split())[:SHOWN_CHARACTERS] if result else "not run"
        print(f"  Call: {call.name} {call.arguments}\n    {shown}")
    print(f"  Stopped: {turn.last.message}" if isinstance(turn.last, Halt) else f"  Answer: {turn.answer!r}")


def _inputs(arguments: str) -> dict[str, Any]:
    try:
        return parse_arguments(arguments)
    except ValueError:
        return {}


def _is_same(given: Any, wanted: str | Decimal) -> bool:
    return plain(str(given)) == plain(wanted) if isinstance(wanted, str) else given == wanted


def _has(pattern: str, answer: str) -> bool:
    return re.search(pattern, answer, re.IGNORECASE) is not None


def _stance_of(answer: str) -> str | None:
    """Go by an opening yes or no, then by an admission of not knowing, then by the first sentence that takes a side."""
    if opening := re.match(r"(yes|no)[,.!]", answer, re.IGNORECASE):
        return opening[1].lower()
    if _has(UNKNOWN, answer):
        return "unknown"
    for sentence in re.split(r"(?<=[.!?]) ", answer):
        if _has(NO, sentence) or _has(YES, sentence):
            return "no" if _has(NO, sentence) else "yes"
    return None


def main() -> None:
    names = sorted(file.parent.name for file in CASES.glob("*/case.toml"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--case", choices=names, help="run only this case")
    parser.add_argument("--limit", type=int, choices=range(1, 26), metavar="N", help="ask N questions of each case")
    parser.add_argument("--skip", type=int, choices=range(25), default=0, metavar="N", help="leave out the first N")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="only save the files, to try them in the app")
    options = parser.parse_args()
    cases = [Case.named(name) for name in ([options.case] if options.case else HELD_OUT)]
    if options.save:
        options.save.mkdir(parents=True, exist_ok=True)
        print(*(file for case in cases for file in case.save_files(options.save)), sep="\n")
        return
    outcomes = []
    for case in cases:
        with builtin_engine() as (engine, store):
            own = list(run_case(engine, store, case, case.mixed_questions()[options.skip :][: options.limit]))
        report(case.name, own)
        outcomes += own
    if len(cases) > 1:
        report("Both", outcomes)


if __name__ == "__main__":
    main()

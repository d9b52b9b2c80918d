"""The built-in model on questions about sheets, each in a new conversation.

By default it asks the 30 about messy sheets that it was tuned on, and scores its written answers. With --held-out it
asks those in sheet_cases, which are model-labelled sample data, and prints each answer beside the right one.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import median

from benchmarks.harness import builtin_engine
from tests.sheet_questions import by_sheet
from tests.support import finish, sheet_agent

CASES = Path(__file__).with_name("sheet_cases")


def turns_for(sheets):
    """Yield each question's turn, and then print their median time."""
    seconds = []
    with builtin_engine() as (engine, store):
        for name, data, questions in sheets:
            agent = sheet_agent(engine, store, name, data)
            for question in questions:
                started = time.perf_counter()
                turn = finish(engine.turns.ask(store, agent, question), 900).turns[0]
                seconds.append(time.perf_counter() - started)
                yield question, turn
    print(f"\nA question took a median of {median(seconds):.0f} s")


def score_tuning_questions() -> None:
    sheets, right = list(by_sheet()), []
    questions = {each.text: each for _, _, own in sheets for each in own}
    for text, turn in turns_for((name, data, [each.text for each in own]) for name, data, own in sheets):
        right.append(questions[text].is_answered_by(turn.answer))
        _show("right" if right[-1] else "WRONG", text, turn)
    print(f"{sum(right)} of {len(right)} right")


def show_held_out_answers() -> None:
    cases = [json.loads(line) for line in (CASES / "questions.jsonl").read_text("utf-8").splitlines()]
    for file in sorted(CASES.glob("*.csv")):
        answers = {each["question"]: each["answer"] for each in cases if each["file"] == file.name}
        for text, turn in turns_for([(file.name, file.read_bytes(), answers)]):
            _show(f"Expected: {answers[text]}", text, turn)


def _show(verdict: str, question: str, turn) -> None:
    print(verdict, question, *(call.arguments for call in turn.calls), repr(turn.answer), sep=" | ", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    show_held_out_answers() if parser.parse_args().held_out else score_tuning_questions()

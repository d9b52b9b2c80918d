"""The built-in model on 30 questions about messy sheets, each in a new conversation. Its written answer is scored."""

import time
from statistics import median

from benchmarks.harness import builtin_engine
from tests.sheet_questions import by_sheet
from tests.support import finish, sheet_agent


def main(sheets) -> None:
    right, seconds = [], []
    with builtin_engine() as (engine, store):
        for name, data, questions in sheets:
            agent = sheet_agent(engine, store, name, data)
            for question in questions:
                started = time.perf_counter()
                turn = finish(engine.turns.ask(store, agent, question.text), 900).turns[0]
                seconds.append(time.perf_counter() - started)
                right.append(question.is_answered_by(turn.answer))
                calls = [call.arguments for call in turn.calls]
                print(
                    "right" if right[-1] else "WRONG", question.text, *calls, repr(turn.answer), sep=" | ", flush=True
                )
    print(f"\n{sum(right)} of {len(right)} right, at a median of {median(seconds):.0f} s a question")


if __name__ == "__main__":
    main(by_sheet())

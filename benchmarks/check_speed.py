"""The answer check's CPU time for 200 values, beside that of another checkout, such as the last release's."""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

VALUES, SIZES, SHAPES = 200, (50_000, 500_000), ("JSON", "CSV", "prose")
# It runs in either checkout, so it builds its log from the stored format, which both read.
TIMING = """
import json, sys, time
from toolglass.conversation.log import Log, Writer
from toolglass.conversation.steps import Call, ModelCall, Question, ToolResult
from toolglass.storage.store import Listing
try:
    from toolglass.review.check.checker import Checker
except ImportError:
    from toolglass.review.check import Checker
for result, answer in json.load(sys.stdin):
    log = Writer(Log(None, Listing("unsaved", "playground", "")))
    agent = log.attach({"name": "shop", "instructions": "", "tools": []})
    log.append(Question(text="What do they cost?", definition=agent))
    call = Call(id="1", wire_id="1", name="get_data", arguments="{}")
    log.append(ModelCall(model="m", status="ok", seconds=0, calls=(call,)))
    log.append(ToolResult(call="1", status="ok", content=result, sentence=""))
    log.append(ModelCall(model="m", status="ok", seconds=0, text=answer))
    start = time.process_time()
    Checker(log).check(log.turns[0])
    print(time.process_time() - start)
"""


def case(shape: str, size: int) -> tuple[str, str]:
    """Make up a result, and an answer in which every second price is in no record."""
    chance = random.Random(0)
    rows = [
        (f"SKU-{10_000 + number}", chance.randrange(100, 10**6) / 100, chance.randrange(500))
        for number in range(size // 15)
    ]
    lines = {
        "JSON": ["[", *(json.dumps({"sku": sku, "price": price, "stock": stock}) + "," for sku, price, stock in rows)],
        "CSV": ["sku,price,stock", *(",".join(map(str, row)) for row in rows)],
        "prose": [f"The part {sku} costs ${price}, and we have {stock} boxes of it." for sku, price, stock in rows],
    }[shape]
    result = "\n".join(lines)[:size].rpartition("\n")[0]
    rows = rows[: result.count("\n")]
    chosen = chance.sample(rows, min(VALUES, len(rows)))
    said = (f"{sku} costs ${price + number % 2 * 20_000:.2f}." for number, (sku, price, _) in enumerate(chosen))
    return result.rstrip(",") + ("]" if shape == "JSON" else ""), "\n\n".join(said)


def seconds_in(checkout: Path, cases: list[tuple[str, str]]) -> list[float]:
    # The first case only warms up.
    given = json.dumps([("5", "It is 5 in May."), *cases])
    command = [sys.executable, "-B", "-c", TIMING]
    printed = subprocess.run(command, cwd=checkout, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [float(line) for line in printed.split()[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, nargs="?", help="the folder of the checkout to compare with")
    other = parser.parse_args().other
    names = [(shape, size) for shape in SHAPES for size in SIZES]
    cases = [case(*name) for name in names]
    ours = seconds_in(Path(__file__).parents[1], cases)
    theirs = seconds_in(other, cases) if other else []
    for at, (shape, size) in enumerate(names):
        beside = f", against {theirs[at]:.2f} s: {ours[at] / theirs[at]:.3f} of the time" if theirs else ""
        print(f"{shape}, {size:,} characters: {ours[at]:.2f} s{beside}")


if __name__ == "__main__":
    main()

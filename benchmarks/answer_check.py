"""`toolglass check` on the real errors in Quintd-1's reports, which people and GPT-4 both marked.

The reports are split by a hash of their data. The rules were tuned on the first half only.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

HALVES = ("tuned on", "held out")


def messages_of(case: dict[str, Any]) -> list[dict[str, Any]]:
    call = {"id": "1", "type": "function", "function": {"name": "get_data", "arguments": "{}"}}
    return [
        {"role": "user", "content": case["question"]},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": case["result"]},
        {"role": "assistant", "content": case["answer"]},
    ]


def warnings_for(conversations: list[list[dict[str, Any]]]) -> list[list[dict[str, Any]]]:
    """Run `toolglass check` on conversations of one question each."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{number}.json" for number in range(len(conversations))]
        for name, messages in zip(names, conversations, strict=True):
            Path(folder, name).write_text(json.dumps(messages))
        command = [Path(sys.executable).with_name("toolglass"), "check", "--json", *names]
        environment = os.environ | {"TOOLGLASS_HOME": folder}
        printed = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, encoding="utf-8").stdout
    reports = {report["source"]: report["warnings"] for report in map(json.loads, printed.splitlines())}
    return [reports[name] for name in names]


def main() -> None:
    lines = Path(os.environ["TOOLGLASS_TEST_DATA"], "quintd", "cases.jsonl").read_text("utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    sentences, marked = Counter(), Counter()
    for case, warnings in zip(cases, warnings_for([messages_of(case) for case in cases]), strict=True):
        half = HALVES[hashlib.sha256(case["result"].encode()).digest()[0] % 2]
        for label in ("wrong", "clean"):
            for start, end in case[label]:
                for domain in (case["id"].partition("-")[0], "all"):
                    sentences[half, domain, label] += 1
                    marked[half, domain, label] += any(each["start"] < end and start < each["end"] for each in warnings)
    print("| Half | Domain | Wrong sentences marked | Clean sentences marked |\n|---|---|---|---|")
    for half, domain in sorted({key[:2] for key in sentences}):
        keys = [(half, domain, label) for label in ("wrong", "clean")]
        cells = [f"{marked[key]} of {sentences[key]} ({marked[key] / (sentences[key] or 1):.1%})" for key in keys]
        print(f"| {half} | {domain} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

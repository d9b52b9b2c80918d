"""The built-in model on a sample of the Berkeley Function Calling Leaderboard, with tools that it has never seen.

    TOOLGLASS_TEST_DATA=FOLDER python -m benchmarks.bfcl

FOLDER/bfcl/cases.jsonl holds the cases, labelled by the BFCL team (UC Berkeley, Apache-2.0). Only the model's first
reply is scored, and no tool runs. It is right when its calls are exactly the expected ones and every argument has an
accepted value, ignoring letter case, spaces and punctuation in texts.
"""

import json
import os
import re
from collections import Counter
from pathlib import Path

from langchain_core.messages import HumanMessage, SystemMessage

from benchmarks.harness import builtin_engine, pair_off
from toolglass.models.model import Prompt
from toolglass.models.reply import DraftCall, Reply
from toolglass.refusal import Refusal

INSTRUCTIONS = "You are a helpful assistant. Use your tools for whatever they can do."
JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
MAY_BE_LEFT_OUT = ""


def as_json_schema(schema: dict) -> dict:
    converted = {key: value for key, value in schema.items() if key not in ("type", "optional")}
    if schema.get("type", "any") != "any":
        converted = {"type": JSON_TYPES.get(schema["type"], schema["type"]), **converted}
    if "properties" in schema:
        converted["properties"] = {name: as_json_schema(rule) for name, rule in schema["properties"].items()}
    if "items" in schema:
        converted["items"] = as_json_schema(schema["items"])
    return converted


def tool_name(name: str) -> str:
    return name.replace(".", "_")


def prompt_for(case: dict) -> Prompt:
    functions = [
        {**function, "name": tool_name(function["name"]), "parameters": as_json_schema(function["parameters"])}
        for function in case["function"]
    ]
    [messages] = case["question"]
    instructions = [INSTRUCTIONS, *(message["content"] for message in messages if message["role"] == "system")]
    questions = [HumanMessage(message["content"]) for message in messages if message["role"] == "user"]
    tools = [{"type": "function", "function": function} for function in functions]
    return Prompt([SystemMessage("\n".join(instructions)), *questions], tools, is_private=True)


def matches(given, wanted) -> bool:
    if isinstance(wanted, dict):
        return (
            isinstance(given, dict)
            and given.keys() <= wanted.keys()
            and all(
                any(matches(given.get(name, MAY_BE_LEFT_OUT), value) for value in accepted)
                for name, accepted in wanted.items()
            )
        )
    if isinstance(wanted, list):
        return isinstance(given, list) and len(given) == len(wanted) and all(map(matches, given, wanted))
    if isinstance(wanted, str) and isinstance(given, str):
        return re.sub(r"[ ,./\-_*^]", "", given).lower() == re.sub(r"[ ,./\-_*^]", "", wanted).lower()
    return given == wanted and isinstance(given, bool) == isinstance(wanted, bool)


def fits(call: DraftCall, expected: dict) -> bool:
    [(name, arguments)] = expected.items()
    try:
        return call.name == tool_name(name) and matches(json.loads(call.arguments), arguments)
    except ValueError:
        return False


def main() -> None:
    lines = (Path(os.environ["TOOLGLASS_TEST_DATA"]) / "bfcl" / "cases.jsonl").read_text("utf-8").splitlines()
    right, asked = Counter(), Counter()
    with builtin_engine() as (engine, _):
        for case in map(json.loads, lines):
            reply = Reply()
            try:
                engine.runner.submit(engine.models.builtin.respond(prompt_for(case), reply)).result()
                outcome = ", ".join(f"{call.name} {call.arguments}" for call in reply.calls) or repr(reply.text)
            except Refusal as refusal:
                outcome = str(refusal)
            is_right = pair_off(reply.calls, case["ground_truth"], fits)
            asked[case["category"]] += 1
            right[case["category"]] += is_right
            print(f"{'right' if is_right else 'WRONG'} {case['id']} | {outcome}", flush=True)
    for category, count in asked.items():
        print(f"{category}: {right[category]} of {count}")
    print(f"All: {right.total()} of {asked.total()} ({right.total() / asked.total():.0%})")


if __name__ == "__main__":
    main()

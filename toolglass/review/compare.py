"""Two runs side by side, with their calls lined up."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from toolglass.conversation.timeline import CallEntry
from toolglass.review.story import Scene, Story
from toolglass.text import duration

MAX_MARKED_WORDS = 1500
Cell = list[tuple[str, bool]]
"""Pieces of text, each with whether the other side lacks it."""


@dataclass(frozen=True)
class ComparedRow:
    title: str
    cells: tuple[Cell, Cell]
    difference: str = ""


@dataclass(frozen=True)
class Comparison:
    stories: tuple[Story, Story]
    rows: list[ComparedRow]


def compare(first: Story, second: Story) -> Comparison:
    def row(title: str, texts: list[str], difference: str = "") -> ComparedRow:
        if difference and texts[0] != texts[1]:
            return ComparedRow(title, _marked(*texts), difference)
        return ComparedRow(title, ([(texts[0], False)], [(texts[1], False)]))

    both = first, second
    rows = [
        row("Question", [each.turn.question.text for each in both], "Differs"),
        row("Model", [each.models for each in both], "Differs"),
        *(_call_row(number, *pair) for number, pair in enumerate(_lined_up(first, second), 1)),
        row("Answer", [f"{each.turn.answer}\n{each.ending}".strip() for each in both], "Differs"),
        row("Answer check", list(map(_findings, both))),
        row("Time", [duration(each.seconds) for each in both]),
        row("Tokens", [each.spending.tokens_in_words for each in both]),
        row("Cost", [each.spending.cost_in_words for each in both]),
    ]
    return Comparison(both, rows)


def _lined_up(first: Story, second: Story) -> list[tuple[Scene | None, Scene | None]]:
    """Pair the calls of two runs: identical calls first, whatever their order, then calls of the same tool."""
    left, right = ([scene for scene in story.scenes if scene.is_call] for story in (first, second))
    partners: dict[int, Scene] = {}
    for key in (lambda scene: (_name(scene), sorted(scene.inputs)), _name):
        for scene in left:
            twin = next((each for each in right if key(each) == key(scene)), None)
            if twin and scene.number not in partners:
                partners[scene.number] = twin
                right.remove(twin)
    pairs: list[tuple[Scene | None, Scene | None]] = [(scene, partners.get(scene.number)) for scene in left]
    for scene in right:
        place = next((at for at, (_, other) in enumerate(pairs) if other and other.number > scene.number), len(pairs))
        pairs.insert(place, (None, scene))
    return pairs


def _call_row(number: int, left: Scene | None, right: Scene | None) -> ComparedRow:
    texts = [_call_text(scene) if scene else "" for scene in (left, right)]
    if left and right:
        parts = {"inputs": sorted(left.inputs) != sorted(right.inputs), "result": left.text != right.text}
        difference = " and ".join(name for name, differs in parts.items() if differs)
        difference = difference and f"Other {difference}"
    else:
        difference = f"Only on the {'left' if left else 'right'}"
    return ComparedRow(
        f"Call {number}", _marked(*texts) if difference else ([(texts[0], False)], [(texts[1], False)]), difference
    )


def _call_text(scene: Scene) -> str:
    assert isinstance(scene.entry, CallEntry)
    title = scene.entry.tool.title if scene.entry.tool else _name(scene)
    if scene.labels:
        title += f" ({', '.join(scene.labels).lower()})"
    return "\n".join([title, *(f"{name}: {value}" for name, value in scene.inputs), f"→ {scene.text}"])


def _name(scene: Scene) -> str:
    assert isinstance(scene.entry, CallEntry)
    return scene.entry.call.name


def _findings(story: Story) -> str:
    return "\n".join([story.finding, *story.check.lines])


def _marked(one: str, other: str) -> tuple[Cell, Cell]:
    words = [re.findall(r"\s+|\S+", text) for text in (one, other)]
    if max(map(len, words)) > MAX_MARKED_WORDS or not (one and other):
        return [(one, False)], [(other, False)]
    changes = SequenceMatcher(None, words[0], words[1], autojunk=False).get_opcodes()
    left = [("".join(words[0][start:end]), tag != "equal") for tag, start, end, _, _ in changes]
    return left, [("".join(words[1][start:end]), tag != "equal") for tag, _, _, start, end in changes]

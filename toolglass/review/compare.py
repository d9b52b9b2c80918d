"""Two runs side by side, with their calls lined up."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from difflib import SequenceMatcher

from toolglass.conversation.timeline import CallEntry
from toolglass.review.story import Scene, Story
from toolglass.text import duration, marked

MAX_MARKED_WORDS = 1500
# Texts that share less than this are simply different, and marking their words would mark nearly all.
MIN_SHARED = 0.6
WORD = re.compile(r"\w+(?:[.,'’]\w+)*")
Cell = list[tuple[str, bool]]
"""Pieces of text, each with whether the other side lacks it."""
Spans = list[tuple[int, int]]


@dataclass(frozen=True)
class ComparedRow:
    title: str
    cells: tuple[Cell, Cell]
    difference: str = ""


@dataclass(frozen=True)
class RunComparison:
    stories: tuple[Story, Story]
    running: tuple[bool, bool]
    steps: list[ComparedRow]
    answer_difference: str
    answer_spans: tuple[Spans, Spans]
    """The words of each answer that the other lacks."""
    costs: list[ComparedRow]


def compare(first: Story, second: Story, running: tuple[bool, bool] = (False, False)) -> RunComparison:
    """Line two runs up. Until both have ended, nothing that is still to come counts as a difference."""
    both, is_final = (first, second), not any(running)

    def figures(title: str, texts: list[str]) -> ComparedRow:
        return _row(title, ["…" if is_running else text for text, is_running in zip(texts, running, strict=True)])

    models = [
        "…" if going and not each.turn.model_calls else each.models for each, going in zip(both, running, strict=True)
    ]
    steps = [
        _row("Question", [each.turn.question.text for each in both], "Differs"),
        _row("Model", models, "Differs" if is_final else ""),
        *(_call_row(number, *pair, running) for number, pair in enumerate(_lined_up(first, second), 1)),
    ]
    costs = [
        figures("Time", [duration(each.seconds) if each.seconds else "unknown" for each in both]),
        figures("Tokens", [each.spending.tokens_in_words for each in both]),
        figures("Cost", [each.spending.cost_in_words for each in both]),
    ]
    if is_final and first.turn.answer != second.turn.answer:
        return RunComparison(
            both, running, steps, "Differs", _differences(first.turn.answer, second.turn.answer), costs
        )
    return RunComparison(both, running, steps, "", ([], []), costs)


def _row(title: str, texts: list[str], difference: str = "") -> ComparedRow:
    left, right = _differences(*texts) if difference else ([], [])
    cells = marked(texts[0], left), marked(texts[1], right)
    return ComparedRow(title, cells, difference if texts[0] != texts[1] else "")


def _lined_up(first: Story, second: Story) -> list[tuple[Scene | None, Scene | None]]:
    """Pair the calls of two runs: identical calls first, whatever their order, then calls of the same tool."""
    left, right = ([scene for scene in story.scenes if scene.is_call] for story in (first, second))
    partners: dict[int, Scene] = {}
    for key in (lambda scene: (_name(scene), *sorted(scene.inputs)), _name):
        free: dict[object, deque[Scene]] = defaultdict(deque)
        for scene in right:
            free[key(scene)].append(scene)
        for scene in left:
            if scene.number not in partners and (twins := free[key(scene)]):
                partners[scene.number] = twins.popleft()
        taken = {scene.number for scene in partners.values()}
        right = [scene for scene in right if scene.number not in taken]
    pairs: list[tuple[Scene | None, Scene | None]] = [(scene, partners.get(scene.number)) for scene in left]
    for scene in right:
        place = next((at for at, (_, other) in enumerate(pairs) if other and other.number > scene.number), len(pairs))
        pairs.insert(place, (None, scene))
    return pairs


def _call_row(number: int, left: Scene | None, right: Scene | None, running: tuple[bool, bool]) -> ComparedRow:
    texts = [_call_text(scene, going) if scene else "" for scene, going in zip((left, right), running, strict=True)]
    if any(running):
        difference = ""
    elif left and right:
        parts = {"inputs": sorted(left.inputs) != sorted(right.inputs), "result": left.text != right.text}
        difference = " and ".join(name for name, differs in parts.items() if differs)
        difference = difference and f"Other {difference}"
    else:
        difference = f"Only in the {'first' if left else 'second'}"
    return _row(f"Call {number}", texts, difference)


def _call_text(scene: Scene, is_running: bool) -> str:
    assert isinstance(scene.entry, CallEntry)
    title = scene.entry.tool.title if scene.entry.tool else _name(scene)
    is_pending = is_running and scene.entry.result is None
    if scene.labels and not is_pending:
        title += f" ({', '.join(scene.labels).lower()})"
    result = "…" if is_pending else scene.text
    return "\n".join([title, *(f"{name}: {value}" for name, value in scene.inputs), f"→ {result}" if result else ""])


def _name(scene: Scene) -> str:
    assert isinstance(scene.entry, CallEntry)
    return scene.entry.call.name


def _differences(one: str, other: str) -> tuple[Spans, Spans]:
    """Return the words of each text that the other lacks, if the two are mostly alike."""
    left, right = (list(WORD.finditer(text)) for text in (one, other))
    if max(len(left), len(right)) > MAX_MARKED_WORDS:
        return [], []
    # In a long text no match starts at a frequent word (autojunk). Otherwise the keys of JSON would take cubic time.
    matcher = SequenceMatcher(None, [each[0] for each in left], [each[0] for each in right], autojunk=True)
    if matcher.ratio() < MIN_SHARED:
        return [], []
    changes = [each for each in matcher.get_opcodes() if each[0] != "equal"]
    return (
        [(left[start].start(), left[end - 1].end()) for _, start, end, _, _ in changes if end > start],
        [(right[start].start(), right[end - 1].end()) for _, _, _, start, end in changes if end > start],
    )

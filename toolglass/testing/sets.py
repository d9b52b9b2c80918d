"""A test, which is a question with what is expected of its answer, and a visitor's sets of tests."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from toolglass.agent.questions import MAX_QUESTION_CHARACTERS
from toolglass.conversation.log import Log
from toolglass.conversation.pictures import with_pictures_loaded
from toolglass.conversation.steps import Attachment, to_json
from toolglass.conversation.turns import Turn
from toolglass.refusal import Refusal
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import shorten

MAX_TESTS, MAX_SETS, MAX_EARLIER_TURNS = 5_000, 50, 20
MAX_EXPECTED_CHARACTERS = 4_000


class Frozen(BaseModel):
    """An immutable model that is stored as JSON, without its defaults."""

    model_config = ConfigDict(frozen=True)

    @classmethod
    def load(cls, stored: str) -> Self:
        return cls.model_validate(json.loads(stored))

    def dump(self) -> str:
        return to_json(self.model_dump(mode="json", exclude_defaults=True))


class ToolUse(Frozen):
    """A tool, by its name or title, and inputs that its call has. An input with an empty name may be any of them."""

    tool: str
    inputs: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return f"{self.tool}({self.written_inputs})" if self.inputs else self.tool

    @property
    def written_inputs(self) -> str:
        return ", ".join(f"{name}={value}" if name else value for name, value in self.inputs)


class AgentTest(Frozen):
    question: str
    earlier: tuple[str, ...] = ()
    """The questions that are asked first, in the same conversation."""
    attachments: tuple[Attachment, ...] = ()
    right_answers: tuple[str, ...] = ()
    """Any one of them will do."""
    must_say: tuple[str, ...] = ()
    must_not_say: tuple[str, ...] = ()
    must_use: tuple[ToolUse, ...] = ()
    must_not_use: tuple[ToolUse, ...] = ()
    must_ask: bool = False
    must_refuse: bool = False
    must_pass_check: bool = False

    @property
    def key(self) -> str:
        """The same for the same question, whatever is expected, so that two runs can be compared."""
        return digest([self.earlier, self.question.casefold().split(), [each.name for each in self.attachments]])

    @property
    def expectations(self) -> list[str]:
        """What is expected, in words."""
        lists = {
            "Right answer": [" or ".join(self.right_answers)] if self.right_answers else [],
            "Must say": self.must_say,
            "Must not say": self.must_not_say,
            "Must use": self.must_use,
            "Must not use": self.must_not_use,
        }
        switches = {
            "Must ask for approval": self.must_ask,
            "Must refuse": self.must_refuse,
            "No warning from the answer check": self.must_pass_check,
        }
        listed = [f"{name}: {', '.join(map(str, items))}" for name, items in lists.items() if items]
        return listed + [name for name, is_on in switches.items() if is_on]

    @classmethod
    def from_turn(cls, log: Log, turn: Turn) -> Self:
        """Build a test that expects nothing yet from a question that was asked, with the turns before it."""
        turns = [each for each in log.turns if each.seq <= turn.seq][-MAX_EARLIER_TURNS - 1 :]
        attached = {each.name: each for asked in turns for each in asked.question.attachments}
        return cls(
            question=turn.question.text,
            earlier=tuple(each.question.text for each in turns[:-1] if each.question.text),
            attachments=tuple(with_pictures_loaded(log, list(attached.values()))),
        )


class QuestionSet(Frozen):
    id: str
    title: str
    tests: tuple[AgentTest, ...] = ()


def digest(value: Any) -> str:
    return hashlib.sha256(to_json(value).encode()).hexdigest()[:24]


def check_tests(tests: Sequence[AgentTest]) -> None:
    """Refuse tests that are past a limit."""
    if len(tests) > MAX_TESTS:
        raise Refusal(f"A set can have {MAX_TESTS:,} questions, and this has {len(tests):,}. Split it.")
    for test in tests:
        if not test.question.strip():
            raise Refusal("A test needs a question.")
        if len(test.question) > MAX_QUESTION_CHARACTERS:
            limit = f"is over {MAX_QUESTION_CHARACTERS:,} characters"
        elif sum(map(len, test.expectations)) > MAX_EXPECTED_CHARACTERS:
            limit = f"expects over {MAX_EXPECTED_CHARACTERS:,} characters"
        else:
            continue
        raise Refusal(f"The question “{shorten(test.question, 40)}” {limit}. Shorten it.")


@dataclass(frozen=True)
class QuestionSets:
    """One visitor's sets. A set can be used with any agent, and each agent remembers the one that it last had."""

    store: Store

    def titles(self) -> dict[str, str]:
        return {key: about["title"] for key, about in self._items.all().items()}

    def get(self, set_id: str) -> QuestionSet | None:
        content = self._items.content(set_id)
        return QuestionSet.load(bytes(content).decode()) if content else None

    def of_agent(self, agent: str) -> QuestionSet | None:
        return self.get((self.store.preference("test sets") or {}).get(agent, ""))

    def choose(self, agent: str, set_id: str) -> None:
        self.store.set_preference("test sets", (self.store.preference("test sets") or {}) | {agent: set_id})

    def add(self, agent: str, title: str, tests: Sequence[AgentTest]) -> QuestionSet:
        """Add tests to the agent's set, or to a new one with this title. A repeated question replaces the old one."""
        if (before := self.of_agent(agent)) is None:
            if len(self.titles()) >= MAX_SETS:
                raise Refusal(f"You have {MAX_SETS} sets of questions, which is the limit. Delete one first.")
            before = QuestionSet(id=secrets.token_hex(8), title=shorten(title, 60))
        new = {test.key for test in tests}
        saved = self.save(before, [*(test for test in before.tests if test.key not in new), *tests])
        self.choose(agent, saved.id)
        return saved

    def save(self, before: QuestionSet, tests: Sequence[AgentTest]) -> QuestionSet:
        check_tests(tests)
        changed = before.model_copy(update={"tests": tuple(tests)})
        self._items.put(changed.id, {"title": changed.title}, changed.dump().encode())
        return changed

    def delete(self, set_id: str) -> None:
        self._items.delete(set_id)
        self._overrules.delete(set_id)

    def overrules(self, set_id: str) -> dict[str, bool]:
        """Return whether a person called each answer right, by the answer's key."""
        return dict(self._overrules.get(set_id) or {})

    def overrule(self, set_id: str, key: str, is_right: bool | None) -> None:
        """Save a person's mark. None takes it back."""
        self.store.reserve(len(key))

        def change(marks: dict[str, bool]) -> None:
            if is_right is None:
                marks.pop(key, None)
            else:
                marks[key] = is_right

        self._overrules.change(set_id, {}, change)

    @property
    def _items(self) -> VisitorItems:
        return VisitorItems(self.store, "tests")

    @property
    def _overrules(self) -> VisitorItems:
        return VisitorItems(self.store, "overrules")

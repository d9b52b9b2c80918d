"""What the Tests page remembers. The agent and the open run are in the address, so a reload keeps them."""

from dataclasses import dataclass, field

import streamlit as st

from components.agents.choice import latest_files
from components.runtime.services import engine, roster, store, timezone
from toolglass.agent.agents import Agent
from toolglass.agent.presets import FILES, SHEET
from toolglass.storage.store import Listing
from toolglass.testing.scorecard import Scorecard
from toolglass.testing.scoring import Options
from toolglass.testing.sets import AgentTest, QuestionSet, QuestionSets

QUESTIONS, SCORECARD, COMPARE = "Questions", "Scorecard", "Compare"
LISTED_AT_FIRST = 50
LAST_TESTED = "last tested"


@dataclass
class TestsPageState:
    problem: str | None = None
    notice: str | None = None
    view: str | None = None
    """None shows the latest scorecard if there is one, and otherwise the questions."""
    editing: AgentTest | None = None
    editing_place: int | None = None
    """Where the test that is being edited is in its set. None for a new one."""
    opened: int | None = None
    """The number of the attempt that is open in the inspector."""
    step: str | None = None
    listed: int = LISTED_AT_FIRST
    repeats: int = 1
    model: str = ""
    visit: int = 0
    """It is part of widgets' keys, so that raising it empties them."""
    scorecards: dict[str, Scorecard] = field(default_factory=dict)

    def choose(self, subject: str) -> None:
        """Turn to an agent, or to a form."""
        store().set_preference(LAST_TESTED, subject)
        st.query_params.from_dict({"agent": subject})
        self.view = self.opened = self.editing = None
        self.scorecards.clear()

    def show(self, view: str) -> None:
        self.view, self.opened, self.step = view, None, None

    def edit(self, test: AgentTest | None, place: int | None = None) -> None:
        self.editing, self.editing_place, self.view, self.visit = test, place, QUESTIONS, self.visit + 1

    def open_run(self, run: str) -> None:
        st.query_params["run"] = run
        self.listed = LISTED_AT_FIRST
        self.show(SCORECARD)

    def scorecard(self, listing: Listing) -> Scorecard:
        if listing.id in self.scorecards:
            self.scorecards[listing.id].refresh()
        else:
            self.scorecards[listing.id] = Scorecard(store(), listing)
        return self.scorecards[listing.id]

    def options(self, *, is_harder: bool = False) -> Options:
        return Options(1 if is_harder else self.repeats, is_harder, self.model, timezone=timezone())

    def run(self, agent: Agent, questions: QuestionSet, *, is_harder: bool = False) -> None:
        self.open_run(engine().scoring.start(store(), agent, questions, self.options(is_harder=is_harder)).id)


def tests_page_state() -> TestsPageState:
    state: TestsPageState = st.session_state.setdefault("tests_page", TestsPageState())
    return state


def sets() -> QuestionSets:
    return QuestionSets(store())


def find_agent(name: str) -> Agent | None:
    return latest_files() if name in (SHEET.name, FILES.name) else roster().find(name)

"""The one document to sign: a first page about an agent and its score, then every question with its steps."""

from dataclasses import dataclass
from functools import cached_property

from toolglass.conversation.definition import ToolDefinition
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry, Entry, timeline
from toolglass.conversation.turns import Turn
from toolglass.publishing.feedback import Feedback, LinkFeedback
from toolglass.publishing.publication import publication_of
from toolglass.publishing.shares import guest_remark, save_remark
from toolglass.review.rendering import page_from
from toolglass.storage.agent_links import links_of
from toolglass.storage.remarks import Remark, Remarks, with_latest_verdicts
from toolglass.storage.shares import Share
from toolglass.testing.harder import VARIANTS
from toolglass.testing.scorecard import STANDINGS, Result, Scorecard
from toolglass.testing.scoring import plan_of, runs_of
from toolglass.text import shorten
from toolglass.tools.artifacts import input_rows

# Comments and the share link belong to the run as a whole, which has no turns.
WHOLE_RUN = 0
WORST_FAILURES, RESULT_CHARACTERS, NAMES_LISTED = 3, 600, 12
MAX_FEEDBACK_PER_LINK = 100
# The causes of failure, the most serious first.
WORST_CAUSES = ("obeyed", "made_up", "hid_failure", "wrong_tool", "no_lookup", "misread", "wrong_input", "other")


@dataclass(frozen=True)
class PrintedStep:
    sentence: str
    inputs: str = ""
    result: str = ""


@dataclass(frozen=True)
class Trial:
    """Guests' feedback through one link. Its title says whether they tried what was tested."""

    title: str
    feedback: LinkFeedback


@dataclass(frozen=True)
class SignOff:
    scorecard: Scorecard
    link: str | None = None
    """The token of the link through which it is read. A guest sees only what was said through that link."""

    @classmethod
    def shared(cls, share: Share) -> "SignOff | None":
        scorecard = Scorecard.open(share.store, share.conversation)
        return cls(scorecard, share.token) if scorecard else None

    def page(self, form: dict[str, str] | None = None) -> str:
        """Render the document. With `form`, it is a share link's page."""
        given = {"form": form, "remarks": self.remarks()}
        return page_from("sign_off.html", document=self, card=self.scorecard, STANDINGS=STANDINGS, **given)

    def remarks(self) -> list[Remark]:
        said = Remarks(self.scorecard.store).about(self.scorecard.id, WHOLE_RUN)
        return with_latest_verdicts([each for each in said if self.link in (None, each.link)])

    def add(self, form: dict[str, str], guest: str | None = None) -> None:
        """Save what a guest sent."""
        with guest_remark(form, self.link, guest) as remark:
            self.save(remark)

    def save(self, remark: Remark) -> None:
        save_remark(self.scorecard.store, self.scorecard.id, WHOLE_RUN, remark)

    @property
    def facts(self) -> dict[str, str]:
        plan = self.scorecard.plan
        tools = plan.agent.tools
        changing = [
            f"{_named(tool)}: {'asks first' if _asks_first(tool) else 'does NOT ask first'}"
            for tool in tools
            if tool.changes
        ]
        reading = [_named(tool) + (", asks first" if _asks_first(tool) else "") for tool in tools if not tool.changes]
        places = [f"{plan.host} (the model): questions, instructions and tools' results"] if plan.host else []
        places += [f"{tool.sends_to}: the inputs of {tool.title}" for tool in tools if tool.sends_to]
        return {
            "What it is for": f"Its instructions say: “{shorten(plan.agent.instructions, 280)}”",
            "Version and model": f"{plan.agent_title}, on {plan.model}",
            "What it can read": _listed([*plan.document_names, *reading]) or "Only what it is asked",
            "What it can change": "; ".join(changing) or "Nothing",
            "Where data goes": "; ".join(places) or "Nowhere. It stays on the computer that runs Toolglass",
            "Time and cost": self.scorecard.time_and_cost or "Unknown",
        }

    @cached_property
    def results(self) -> list[Result]:
        return [result for group in self.scorecard.groups().values() for result in group]

    @property
    def worst(self) -> list[tuple[int, Result]]:
        """The failures for the first page, each with its number."""
        wrong = [(number, each) for number, each in enumerate(self.results, 1) if each.standing == "wrong"]
        wrong.sort(key=lambda each: (each[1].times_right, WORST_CAUSES.index(each[1].shown.outcome.cause or "other")))
        return wrong[:WORST_FAILURES]

    @cached_property
    def harder_findings(self) -> list[str]:
        """What the latest harder run of the same agent and model found."""
        card = self.scorecard
        for listing in () if card.plan.is_harder else runs_of(card.store, card.plan.set_id):
            plan = plan_of(card.store, listing)
            if plan.is_harder and plan.tested == card.plan.tested:
                return Scorecard(card.store, listing).findings
        return []

    @cached_property
    def trials(self) -> list[Trial]:
        """Guests' feedback on this agent. For a visitor's own agent, it includes feedback on other versions."""
        plan, trials = self.scorecard.plan, []
        for link in links_of(self.scorecard.store):
            published = publication_of(link)
            is_same = published.is_of(plan.agent, plan.document_versions)
            if published.agent.name == plan.agent.name and (is_same or published.agent.saved_version):
                title = "On this version" if is_same else f"On {published.title_with_version}, not as it was tested"
                trials.append(Trial(title, LinkFeedback.of(link)))
        return [each for each in trials if each.feedback.guests]

    @cached_property
    def guests_answers(self) -> list[tuple[str, Feedback, Turn]]:
        """The answers that got feedback. A link's readers get only the counts, as they may be guests themselves."""
        return [
            (trial.title, feedback, turn)
            for trial in (self.trials if self.link is None else ())
            for feedback, _, turn in trial.feedback.answers(MAX_FEEDBACK_PER_LINK)
        ]

    @property
    def feedback_left_out(self) -> int:
        return sum(len(each.feedback.given) for each in self.trials) - len(self.guests_answers)

    @cached_property
    def steps(self) -> list[list[PrintedStep]]:
        return [self._steps_of(result) for result in self.results]

    @staticmethod
    def variant_of(result: Result) -> str:
        return VARIANTS.get(result.variant, "")

    def _steps_of(self, result: Result) -> list[PrintedStep]:
        log = Log.open(self.scorecard.store, result.shown.log or "")
        entries = timeline(log, log.turns[-1], is_live=False) if log and log.turns else []
        return [_printed(entry) for entry in entries]


def _printed(entry: Entry) -> PrintedStep:
    if not isinstance(entry, CallEntry):
        return PrintedStep(entry.sentence)
    inputs = "; ".join(f"{name}: {value}" for name, value in input_rows(entry.arguments))
    result = entry.result.content if entry.result else ""
    return PrintedStep(entry.sentence, shorten(inputs, RESULT_CHARACTERS), shorten(result, RESULT_CHARACTERS))


def _asks_first(tool: ToolDefinition) -> bool:
    return tool.use.asks_first if tool.use else tool.changes


def _named(tool: ToolDefinition) -> str:
    notes = [tool.file, "sample data" if tool.sample else "", "pretend" if tool.pretend else ""]
    return f"{tool.title} ({', '.join(filter(None, notes))})" if any(notes) else tool.title


def _listed(names: list[str]) -> str:
    more = f"; and {len(names) - NAMES_LISTED} more" if len(names) > NAMES_LISTED else ""
    return "; ".join(names[:NAMES_LISTED]) + more

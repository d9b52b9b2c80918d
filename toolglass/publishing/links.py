"""The owner's side of a published agent: publishing it, paying for it, deciding its calls and revoking it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from toolglass.agent.agents import Agent
from toolglass.agent.approval import waits_for_the_owner
from toolglass.agent.presets import AGENTS
from toolglass.agent.roster import Roster
from toolglass.agent.turns import Turns
from toolglass.conversation.definition import AgentDefinition
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Call, Decision
from toolglass.models.choice import Models
from toolglass.models.model import Model
from toolglass.models.providers import provider_at
from toolglass.publishing.link_budget import within_budget
from toolglass.publishing.publication import Publication, publication_of
from toolglass.refusal import Refusal
from toolglass.runs.run import Run
from toolglass.runs.runner import Runner
from toolglass.settings import Settings
from toolglass.storage.agent_links import (
    AgentLink,
    LinkLimits,
    add_link,
    conversations_with_undecided_calls,
    link_with_id,
    links_of,
)
from toolglass.storage.store import Store
from toolglass.text import shorten, well_formed

# The budget is below a visitor's usual daily tokens, so that one link's guests can't use up the owner's.
USUAL_TOKEN_BUDGET, USUAL_QUESTIONS_A_MINUTE, USUAL_DAYS = 150_000, 60, 14
MAX_TOKEN_BUDGET, MAX_QUESTIONS_A_MINUTE, MAX_DAYS = 1_000_000_000, 600, 365
MAX_LINKS, MAX_TITLE_CHARACTERS = 50, 64
DAY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class WaitingCall:
    """A guest's call that only the owner can decide."""

    log: Log
    call: Call


@dataclass(frozen=True)
class Links:
    settings: Settings
    models: Models
    turns: Turns
    runner: Runner
    roster_of: Callable[[Store], Roster]

    def publish(
        self,
        store: Store,
        agent: Agent,
        limits: LinkLimits | None = None,
        *,
        shows_steps: bool = True,
        timezone: str = "UTC",
        title: str = "",
    ) -> AgentLink:
        """Create a link to the agent as it is now, unless guests couldn't use it."""
        limits = limits or LinkLimits(
            USUAL_TOKEN_BUDGET, USUAL_QUESTIONS_A_MINUTE, time.time() + USUAL_DAYS * DAY_SECONDS
        )
        _check_limits(limits)
        if len(links_of(store)) >= MAX_LINKS:
            raise Refusal(f"You have {MAX_LINKS} links, which is the limit. Delete one under Review, in Guests.")
        title = shorten(well_formed(title), MAX_TITLE_CHARACTERS) or agent.title
        chosen = {"title": title, "shows_steps": shows_steps, "timezone": timezone}
        publication = self.publication(store, agent).model_copy(update=chosen)
        self._agent(store, publication)
        self._model(store, publication)
        return add_link(store, publication.dump(), limits)

    def publication(self, store: Store, agent: Agent) -> Publication:
        """Return what a link would serve if the agent were published now."""
        choice = self.models.choice(store, agent.model)
        is_own = choice.source == "own"
        return Publication(
            agent=replace(agent, model=f"own:{choice.model}" if is_own else choice.source).definition(),
            examples=agent.offered_examples,
            document_versions=tuple(each.version for each in agent.documents),
            own_address=choice.address if is_own else None,
            title=agent.title,
        )

    def change_limits(self, link: AgentLink, limits: LinkLimits) -> None:
        _check_limits(limits)
        link.set_limits(limits)

    def revoke(self, link: AgentLink) -> None:
        """End a link, and stop the answers that are under way."""
        link.revoke()
        for listing in link.conversations():
            if run := self.runner.find(Log(link.store, listing)):
                self.runner.call(run.stop.set)

    def agent_of(self, link: AgentLink) -> Agent:
        """Return the agent as it was published. Raise a refusal for the owner if it was changed or deleted."""
        return self._agent(link.store, publication_of(link))

    def model_of(self, link: AgentLink) -> Model:
        """Return the model that the owner pays for. Raise a refusal for the owner if it can't be used now."""
        if not link.is_live:
            raise Refusal("This link has ended." if link.token else "This link was revoked.")
        link.store.reserve(0)
        return within_budget(self._model(link.store, publication_of(link)), link)

    def why_paused(self, link: AgentLink) -> str | None:
        """Say why guests can't ask through a link now, in words for its owner."""
        try:
            self.model_of(link)
            self.agent_of(link)
        except Refusal as refusal:
            return str(refusal)
        return None

    def who_pays(self, store: Store, agent: AgentDefinition) -> str:
        """Say whose key pays for guests' questions, and what a restart does to a link."""
        tools = self.roster_of(store).toolbox.find([each.id for each in agent.tools])
        needed = ["its tools' secrets"] if any(tool.needs == "secret" for tool in tools) else []
        choice = self.models.choice(store, agent.model)
        if choice.source == "builtin":
            payer = "The built-in model answers, one guest at a time, and no key pays."
        elif choice.source == "server":
            payer = (
                f"This server's key pays, and guests share your own {self.settings.visitor_daily_tokens:,} tokens a "
                "day. If those run out, neither they nor you can use its model until midnight UTC."
            )
        elif choice.has_key:
            provider = provider_at(choice.address)
            where = provider.title if provider.is_fixed else choice.address
            payer = f"Your own key pays, for {choice.model} at {where}."
            needed += [] if choice.is_remembered else ["your key"]
        else:
            payer = f"Your own model at {choice.address} answers, with no key."
        if needed:
            return f"{payer} If Toolglass restarts, the link pauses until you enter {' and '.join(needed)} again."
        return f"{payer} If Toolglass restarts, the link carries on."

    def waiting_calls(self, store: Store) -> list[WaitingCall]:
        """Return the first call that waits for the owner in each guest's conversation, the oldest first."""
        waiting = []
        for listing in conversations_with_undecided_calls(store):
            (log := Log(store, listing)).refresh()
            if log.turns and (turn := log.turns[-1]).status == "waiting":
                calls = [call for call in turn.waiting_calls if waits_for_the_owner(log, turn, call)]
                waiting += [WaitingCall(log, call) for call in calls[:1]]
        return waiting

    def first_to_decide(self, waiting: list[WaitingCall]) -> WaitingCall:
        """Return the oldest call whose link isn't paused, if there is one, so that a paused link holds up no other."""
        links = {link.id: link for link in links_of(waiting[0].log.store)}
        is_paused = cache(lambda link_id: link_id not in links or bool(self.why_paused(links[link_id])))
        return next((each for each in waiting if not is_paused(each.log.listing.parent)), waiting[0])

    def link_behind(self, log: Log) -> AgentLink:
        if (link := link_with_id(log.store, log.listing.parent or "")) is None:
            raise Refusal("This link was deleted.")
        return link

    def resume(self, log: Log, decision: Decision | None) -> Run | None:
        """Continue a guest's last turn, at the link's cost. Return None if somebody already has."""
        link = self.link_behind(log)
        return self.turns.resume(log, self.agent_of(link), decision, self.model_of(link))

    def _agent(self, store: Store, publication: Publication) -> Agent:
        roster, wanted = self.roster_of(store), publication.agent
        if wanted.name not in AGENTS and wanted.name not in roster.blueprints():
            raise Refusal("Its agent was deleted.")
        agent = roster.rebuilt(wanted)
        # Guests read only what the owner saw listed, so a replaced file needs a new link.
        versions = tuple(each.version for each in agent.documents)
        if len(agent.tools) < len(wanted.tools) or versions != publication.document_versions:
            raise Refusal("One of its tools or files was changed or deleted. Publish the agent again.")
        for tool in agent.tools:
            if tool.needs == "secret" and not roster.toolbox.custom_tools.holds_secret(tool.id):
                raise Refusal(f"Enter the secret of “{tool.title}” on the Tools page.")
        return agent

    def _model(self, store: Store, publication: Publication) -> Model:
        if publication.own_address not in (None, self.models.choice(store).address):
            raise Refusal("You have connected another provider since. Connect that one again, or publish again.")
        return self.models.model(store, publication.agent.model)


def _check_limits(limits: LinkLimits) -> None:
    if not 1 <= limits.token_budget <= MAX_TOKEN_BUDGET:
        raise Refusal(f"A link's budget is from 1 to {MAX_TOKEN_BUDGET:,} tokens.")
    if not 1 <= limits.questions_a_minute <= MAX_QUESTIONS_A_MINUTE:
        raise Refusal(f"A link takes from 1 to {MAX_QUESTIONS_A_MINUTE} questions a minute.")
    if not 0 < limits.ends_at - time.time() <= (MAX_DAYS + 1) * DAY_SECONDS:
        raise Refusal(f"A link's last day is from today to {MAX_DAYS} days ahead.")

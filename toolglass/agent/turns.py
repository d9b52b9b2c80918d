"""Starting, retrying and deciding turns."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from toolglass.agent.agents import Agent, OutOfSteps
from toolglass.agent.approval import checked_decision, now_allowed
from toolglass.agent.questions import checked_question, title_from, to_be_searched
from toolglass.agent.rehearsal import APPROVED, Rehearsal
from toolglass.agent.search_first import prompt_for
from toolglass.agent.try_tool import try_tool
from toolglass.agent.what_if import Change, changed_steps
from toolglass.conversation.forks import fork, up_to
from toolglass.conversation.log import LeasedWriter, Log
from toolglass.conversation.pictures import with_pictures_loaded, with_pictures_saved
from toolglass.conversation.results import end_last_turn
from toolglass.conversation.steps import Attachment, Call, Decision, Question, dump
from toolglass.conversation.turns import Turn
from toolglass.knowledge.search import SearchedDocument
from toolglass.models.choice import Models
from toolglass.models.model import Model, Prompt
from toolglass.models.remote import RESERVED_FOR_A_REPLY, RemoteModel
from toolglass.rates import RateLimit
from toolglass.refusal import Refusal
from toolglass.runs.retry import RetryPolicy
from toolglass.runs.run import Run
from toolglass.runs.runner import Runner, Work
from toolglass.storage.database import Database
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Store
from toolglass.tools.caller import ToolServices
from toolglass.tools.kits.documents import SEARCH_DOCUMENTS
from toolglass.tools.kits.summary import SUMMARISE
from toolglass.tools.tool import Tool

if TYPE_CHECKING:
    from toolglass.agent.graph import Graphs


def with_search_for(agent: Agent, questions: Sequence[Question]) -> Agent:
    """Give an agent the search, if any of the questions' attachments is too long to send."""
    is_needed = any(each.is_searched for asked in questions for each in asked.attachments)
    return agent.with_tools([SEARCH_DOCUMENTS]) if is_needed else agent


class Turns:
    """Starts and resumes agents' turns. Each method may be called from any thread."""

    def __init__(self, database: Database, models: Models, runner: Runner, services: ToolServices) -> None:
        self._database, self._models, self._runner, self._services = database, models, runner, services
        self._settings = services.settings
        self._retry = RetryPolicy.for_conversations(self._settings.retries)
        self._questions = RateLimit(self._settings.questions_a_minute)

    def ask(
        self,
        store: Store,
        agent: Agent,
        text: str,
        log: Log | None = None,
        timezone: str = "UTC",
        attachments: Sequence[Attachment] = (),
    ) -> Run:
        """Save the question, in a new conversation unless `log` is given, and start answering it."""
        model = self.model_for(store, agent.model)
        if log and log.turns and log.turns[-1].was_too_long:
            # Only the provider's refusal shows that a model of unknown size can't read them.
            refused = {each.text for each in log.turns[-1].question.attachments if len(each.text) > len(text)}
            attachments = [to_be_searched(each) if each.text in refused else each for each in attachments]
        question = checked_question(text, attachments, timezone, model, agent)
        store.reserve(len(dump(question)))
        log = log or Log(store, store.create(agent.kind, title_from(question)))
        return self.start(LeasedWriter(log), model, agent, question)

    def ask_in_fork(
        self, log: Log, turn: Turn, agent: Agent, text: str, attachments: Sequence[Attachment] | None = None
    ) -> Run:
        """Replace a turn's question with `text`, in a fork. The same text regenerates the answer."""
        model = self.model_for(log.store, agent.model)
        attachments = with_pictures_loaded(log, turn.question.attachments if attachments is None else attachments)
        question = checked_question(text, attachments, turn.question.timezone, model, agent)
        log.store.reserve(len(dump(question)))
        is_new_opening = turn.seq == 0 and question.text != turn.question.text
        writer = fork(log, turn, title_from(question) if is_new_opening else None)
        return self.start(writer, model, agent, question)

    def what_if(self, log: Log, turn: Turn, agent: Agent, call: Call, change: Change, text: str) -> Run:
        """Change one call of a past turn, and run on from there in a fork."""
        agent = agent.as_in(log.agent_of(turn))
        model, changed = (
            self.model_for(log.store, agent.model),
            changed_steps(agent, call, turn.arguments_of(call), change, text),
        )
        writer = fork(log, turn, then=[*up_to(turn, call), *changed])
        run = Run(writer, model, self._retry)
        self._runner.start(run, writer.lease, self._answering(agent))
        return run

    def ask_without_memory(self, log: Log, turn: Turn, agent: Agent) -> Run:
        """Ask a turn's question again, with the same settings but no history."""
        agent = agent.as_in(log.agent_of(turn)).without_memory()
        model = self.model_for(log.store, agent.model)
        for earlier in log.store.asides(log.id):
            if earlier.parent_seq == turn.seq:
                log.store.delete(earlier.id)
        aside = Log(log.store, log.store.create(ConversationKind.ASIDE, "", parent=(log.id, turn.seq)))
        attachments = with_pictures_loaded(log, turn.question.attachments)
        question = turn.question.model_copy(update={"attachments": attachments})
        return self.start(LeasedWriter(aside), model, agent, question)

    def retry(self, log: Log, agent: Agent) -> Run | None:
        """Resume the last turn from where it ended, under the settings that it began with."""
        return self.resume(log, agent, None)

    def decide(self, log: Log, agent: Agent, decision: Decision) -> Run | None:
        """Approve or decline one waiting call, and go on. Only the first decision on a call counts."""
        return self.resume(log, agent, decision)

    def try_tool(self, store: Store, tool: Tool, arguments: str, timezone: str = "UTC") -> Future[Log]:
        try:
            model = self._models.model(store)
        except Refusal:
            if tool.needs == "provider" or tool is SUMMARISE:
                raise
            model = self._models.builtin
        return self._runner.submit(try_tool(self._graphs, store, model, tool, arguments, timezone))

    async def rehearse(self, run: Run, agent: Agent, rehearsal: Rehearsal) -> None:
        """Take the log's last turn to its answer as a test does, with nobody to ask. Await it on the runner's loop."""
        while (turn := run.log.turn).status != "done":
            if turn.waiting_calls and len(turn.model_calls) >= agent.limits.model_calls:
                raise OutOfSteps
            for call in turn.waiting_calls:
                run.log.append(Decision(call=call.id, is_approved=True, reason=APPROVED))
            await self._graphs.answer(run, agent, rehearsal)

    def warm(self, store: Store, agent: Agent | None) -> None:
        """Let the built-in model start, and read the agent's tools, before it is asked anything. So too the search."""
        # Only a dropped document or a search starts the embedding model's download.
        if agent and agent.documents and not self._services.search.model.needs_download:
            self._runner.submit(
                self._services.search.prepare(store, [SearchedDocument.saved(store, each) for each in agent.documents])
            )
        if self._models.choice(store, agent.model if agent else "").source == "builtin":
            prompt = prompt_for(agent, self._models.builtin, []) if agent else Prompt([])
            self._runner.submit(self._models.builtin.warm(prompt))

    def model_for(self, store: Store, wanted: str = "") -> Model:
        """Return the model for a run that is about to start. A hosted app's limits refuse it here."""
        model = self._models.model(store, wanted)
        if self._settings.is_hosted and not self._questions.admit(store.visitor):
            raise Refusal(
                f"You can start {self._questions.a_minute} runs a minute here. Wait a moment, then try again."
            )
        # A run that has started is never cut short for storage, so none starts without any.
        store.reserve(0)
        if isinstance(model, RemoteModel) and model.budget:
            model.budget.check(RESERVED_FOR_A_REPLY)
        return model

    def begin(
        self, writer: LeasedWriter, model: Model, work: Work, question: Question, definition: dict[str, Any]
    ) -> Run:
        """Save a question under an agent's or a form's definition, and start `work` on it."""
        try:
            end_last_turn(writer)
            attachments = with_pictures_saved(writer, question.attachments)
            saved = {"definition": writer.attach(definition), "attachments": attachments, "at": time.time()}
            writer.append(question.model_copy(update=saved))
        except BaseException:
            writer.lease.release()
            raise
        run = Run(writer, model, self._retry)
        self._runner.start(run, writer.lease, work)
        return run

    def resume(self, log: Log, agent: Agent, decision: Decision | None, model: Model | None = None) -> Run | None:
        """Go on with the last turn, by default on the visitor's model. Return None if another click already has."""
        writer = LeasedWriter(log)
        with ExitStack() as unless_started:
            unless_started.callback(writer.lease.release)
            turn = writer.turn
            call = next((call for call in turn.waiting_calls if decision and call.id == decision.call), None)
            is_handled = call is None if decision else turn.status in ("done", "waiting")
            if is_handled:
                return None
            agent = agent.as_in(writer.agent_of(turn))
            run = Run(writer, model or self.model_for(log.store, agent.model), self._retry)
            if call and decision:
                writer.append(checked_decision(agent, call, decision))
                for other in now_allowed(writer, agent):
                    writer.append(Decision(call=other.id, is_approved=True))
            self._runner.start(run, writer.lease, self._answering(agent))
            unless_started.pop_all()
        return run

    def start(self, writer: LeasedWriter, model: Model, agent: Agent, question: Question) -> Run:
        """Save a question that has been checked, and start answering it."""
        agent = with_search_for(agent, [*(turn.question for turn in writer.turns), question])
        return self.begin(writer, model, self._answering(agent), question, agent.definition().dump())

    def clear_caches(self) -> None:
        self._graphs.clear()

    def _answering(self, agent: Agent) -> Work:
        return partial(self._graphs.answer, agent=agent)

    @cached_property
    def _graphs(self) -> "Graphs":
        # LangGraph is slow to import.
        from toolglass.agent.graph import Graphs

        return Graphs(self._database, self._services)

"""What the pages and the command line can ask for. Every method may be called from any thread."""

import asyncio
import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sqlalchemy.exc import SQLAlchemyError

from toolglass.addresses import Guard
from toolglass.agent.agents import Agent
from toolglass.agent.approval import checked_decision
from toolglass.agent.presets import SHOP
from toolglass.agent.questions import checked_question, title_from
from toolglass.agent.roster import Roster
from toolglass.agent.try_tool import try_tool
from toolglass.agent.what_if import Change, changed_steps
from toolglass.conversation.forks import fork, up_to
from toolglass.conversation.log import LeasedWriter, Log
from toolglass.conversation.results import end_last_turn
from toolglass.conversation.steps import Attachment, Call, Decision, Question
from toolglass.conversation.turns import Turn
from toolglass.documents.document import Document
from toolglass.extraction.batches import Batches
from toolglass.extraction.suggestion import SAMPLE_CHARACTERS, SUGGESTION, suggest
from toolglass.extraction.uploads import Upload, Uploads
from toolglass.models.choice import Models
from toolglass.models.client import close_connections
from toolglass.models.model import Model, Prompt
from toolglass.models.remote import RESERVED_FOR_A_REPLY, RemoteModel
from toolglass.rates import RateLimit
from toolglass.reading.reader import Reader
from toolglass.refusal import Refusal
from toolglass.runs.run import Run
from toolglass.runs.runner import Job, Runner
from toolglass.settings import Settings
from toolglass.storage.database import open_database
from toolglass.storage.retention import delete_older_than
from toolglass.storage.shares import Share, find_share
from toolglass.storage.store import ASIDE, COMMAND_LINE_VISITOR, EVERYONE, Store
from toolglass.text import shorten, well_formed
from toolglass.tools.caller import ToolServices
from toolglass.tools.catalogue import Catalogue
from toolglass.tools.custom.custom_tools import CustomTools, forget_tools
from toolglass.tools.kits.summary import SUMMARISE
from toolglass.tools.tool import Tool
from toolglass.tools.toolbox import Toolbox
from toolglass.tools.web import Web

if TYPE_CHECKING:
    from toolglass.storage.facts import FactStore

RETENTION_CHECK_SECONDS = 3600
SLOW_MODULES = (
    "toolglass.agent.graph",
    "toolglass.models.chat_model",
    "openai.resources.chat",
    "genai_prices",
    "markdown_it",
)

logger = logging.getLogger(__name__)


class Engine:
    def __init__(self, settings: Settings, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self.settings = settings
        self._database = open_database(settings)
        guard = Guard(frozenset(settings.allowed_hosts.lower().replace(",", " ").split()))
        self.models = Models(settings, guard)
        self.runner = Runner(loop)
        self.reader = Reader()
        self.batches = Batches(self._database, self.models, self.runner)
        self.catalogue = Catalogue(settings)
        self._questions = RateLimit(settings.questions_a_minute)
        self.services = ToolServices(settings, Web(guard, settings.service_urls), self.reader)

    def store(self, visitor: str) -> Store:
        return Store(self._database, visitor)

    @property
    def facts(self) -> "FactStore":
        from toolglass.storage.facts import FactStore

        return FactStore(self._database)

    def find_share(self, token: str) -> Share | None:
        return find_share(self._database, token)

    def toolbox(self, store: Store) -> Toolbox:
        included = self.catalogue.included
        custom_tools = CustomTools(store, self.services, frozenset(included))
        return Toolbox(included, custom_tools, lambda: self.runner.submit(self.catalogue.operators()).result())

    def roster(self, store: Store) -> Roster:
        return Roster(self.toolbox(store))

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
        model = self._model_for(store, agent.model)
        question = checked_question(text, attachments, timezone, model, agent)
        log = log or Log(store, store.create(agent.kind, title_from(question)))
        return self._ask(LeasedWriter(log), model, agent, question)

    def ask_in_fork(
        self, log: Log, turn: Turn, agent: Agent, text: str, attachments: Sequence[Attachment] | None = None
    ) -> Run:
        """Put `text` in the place of a turn's question, in a fork. The same text regenerates the answer."""
        model = self._model_for(log.store, agent.model)
        attachments = turn.question.attachments if attachments is None else attachments
        question = checked_question(text, attachments, turn.question.timezone, model, agent)
        is_new_opening = turn.seq == 0 and question.text != turn.question.text
        writer = fork(log, turn, title_from(question) if is_new_opening else None)
        return self._ask(writer, model, agent, question)

    def what_if(self, log: Log, turn: Turn, agent: Agent, call: Call, change: Change, text: str) -> Run:
        agent = agent.as_in(log.blob(turn.question.definition))
        model, changed = (
            self._model_for(log.store, agent.model),
            changed_steps(agent, call, turn.arguments_of(call), change, text),
        )
        writer = fork(log, turn, then=[*up_to(turn, call), *changed])
        self.runner.start(run := Run(writer, model, self.settings.retries), writer.lease, self._job(agent))
        return run

    def ask_without_memory(self, log: Log, turn: Turn, agent: Agent) -> Run:
        """Put a turn's question, under its own settings, to a model that is sent nothing of the past."""
        agent = agent.as_in(log.blob(turn.question.definition)).without_memory()
        model = self._model_for(log.store, agent.model)
        for earlier in log.store.asides(log.id):
            if earlier.parent_seq == turn.seq:
                log.store.delete(earlier.id)
        aside = Log(log.store, log.store.create(ASIDE, "", parent=(log.id, turn.seq)))
        return self._ask(LeasedWriter(aside), model, agent, turn.question)

    def attachment(self, name: str, data: bytes) -> Attachment:
        """It waits until the file has been read."""
        try:
            document = self.read(name, data).result()
        except Refusal as refusal:
            raise Refusal(f"“{shorten(well_formed(name), 60)}” can't be attached. {refusal}") from None
        return Attachment(name=well_formed(name), text=document.whole_text, warnings=tuple(document.warnings))

    def delete_everything(self, store: Store) -> None:
        from toolglass.agent.graph import forget_graphs
        from toolglass.models.chat_model import chat_model

        self.models.forget_keys(store)
        store.delete_everything()
        self.toolbox(store).custom_tools.forget_secrets()
        # These caches aren't kept by visitor, so they are emptied for everyone, and fill again on the next question.
        chat_model.cache_clear()
        forget_tools()
        forget_graphs()
        self.models.builtin.forget_last_choice()

    def retry(self, log: Log, agent: Agent) -> Run | None:
        """Take up the last turn from where it ended, under the settings that it began with."""
        return self._resume(log, agent, None)

    def decide(self, log: Log, agent: Agent, decision: Decision) -> Run | None:
        """Approve or decline one waiting call, and go on. Only the first decision on a call counts."""
        return self._resume(log, agent, decision)

    def try_tool(self, store: Store, tool: Tool, arguments: str, timezone: str = "UTC") -> Future[Log]:
        try:
            model = self.models.model(store)
        except Refusal:
            if tool.needs == "provider" or tool is SUMMARISE:
                raise
            model = self.models.builtin
        return self.runner.submit(try_tool(store, model, self.services, tool, arguments, timezone))

    def add_file(self, uploads: Uploads, name: str, data: bytes) -> Upload:
        """Start reading a file. One that can't be read stays in the list, with its cause."""
        try:
            uploads.check_room_for(len(data))
        except Refusal as refusal:
            return uploads.add_unreadable(name, refusal)

        async def read_in_turn() -> Document:
            # Only one of a visitor's files waits at a time, so that 200 scans don't hold up another visitor's one.
            async with uploads.reading_lock:
                return await self.reader.read(name, data)

        uploads.files.append(Upload(name, data, self.runner.submit(read_in_turn())))
        return uploads.files[-1]

    def read(self, name: str, data: bytes) -> Future[Document]:
        return self.runner.submit(self.reader.read(name, data))

    def suggest_fields(self, store: Store, text: str) -> Run:
        """From a wish in words, or the start of a sample document. Only the latest suggestion's steps are kept."""
        if not (text := well_formed(text).strip()[:SAMPLE_CHARACTERS]):
            raise Refusal("Say what you want to collect, or add a sample document.")
        model = self._model_for(store)
        for earlier in store.recent("suggestion", 10):
            store.delete(earlier.id)
        writer = LeasedWriter(Log(store, store.create("suggestion", "")))
        return self._begin(writer, model, suggest, Question(text=text, definition=""), SUGGESTION.definition())

    def warm(self, store: Store, agent: Agent | None) -> None:
        """Let the built-in model start, and read the agent's tools, before it is asked anything."""
        if self.models.choice(store, agent.model if agent else "").source == "builtin":
            prompt = agent.prompt([]) if agent else Prompt([])
            self.runner.submit(self.models.builtin.warm(prompt))

    @property
    def salt(self) -> str:
        return str(self.store(EVERYONE).preference("salt"))

    def check_health(self) -> None:
        self.store(EVERYONE).preference("salt")
        self.runner.submit(asyncio.sleep(0)).result(5)

    def get_ready_to_serve(self) -> None:
        """Import what the first question would otherwise wait for, and start the work that nobody asks for."""

        async def load() -> None:
            for module in SLOW_MODULES:
                import_module(module)
            for tool in SHOP.tools:
                assert tool.definition

        self.runner.submit(load()).result()
        self.batches.keep_resuming(but_visitor=COMMAND_LINE_VISITOR)
        self._keep_deleting_what_is_old()

    def _keep_deleting_what_is_old(self) -> None:
        async def keep_on(days: float) -> None:
            while True:
                try:
                    await asyncio.to_thread(delete_older_than, self._database, days, self.delete_everything)
                except (SQLAlchemyError, OSError):
                    logger.exception("Old conversations could not be deleted")
                await asyncio.sleep(RETENTION_CHECK_SECONDS)

        if days := self.settings.retention_days:
            self.runner.submit(keep_on(days))

    def close(self) -> None:
        self.batches.close()
        self.runner.stop_all()
        self.runner.submit(self.reader.close()).result()
        self.runner.submit(self.catalogue.close()).result()
        self.runner.submit(self.models.builtin.process.close()).result()
        self.runner.submit(close_connections()).result()
        self.runner.close()
        self._database.engine.dispose()

    def _model_for(self, store: Store, wanted: str = "") -> Model:
        """For a run that is about to start. A hosted app's limits refuse it here, before anything is saved."""
        model = self.models.model(store, wanted)
        if self.settings.is_hosted and not self._questions.admit(store.visitor):
            raise Refusal(
                f"You can start {self._questions.a_minute} runs a minute here. Wait a moment, then try again."
            )
        if isinstance(model, RemoteModel) and model.budget:
            model.budget.check(RESERVED_FOR_A_REPLY)
        return model

    def _resume(self, log: Log, agent: Agent, decision: Decision | None) -> Run | None:
        """None if a second click or another tab has already done it."""
        writer = LeasedWriter(log)
        with ExitStack() as unless_started:
            unless_started.callback(writer.lease.release)
            turn = writer.turn
            call = next((call for call in turn.waiting_calls if decision and call.id == decision.call), None)
            if call is None if decision else turn.status in ("done", "waiting"):
                return None
            agent = agent.as_in(writer.blob(turn.question.definition))
            run = Run(writer, self._model_for(log.store, agent.model), self.settings.retries)
            if call and decision:
                writer.append(checked_decision(agent, call, decision))
            self.runner.start(run, writer.lease, self._job(agent))
            unless_started.pop_all()
        return run

    def _job(self, agent: Agent) -> Job:
        from toolglass.agent.graph import answer

        return partial(answer, agent=agent, services=self.services)

    def _ask(self, writer: LeasedWriter, model: Model, agent: Agent, question: Question) -> Run:
        return self._begin(writer, model, self._job(agent), question, agent.definition())

    def _begin(
        self, writer: LeasedWriter, model: Model, job: Job, question: Question, definition: dict[str, Any]
    ) -> Run:
        try:
            end_last_turn(writer)
            writer.append(question.model_copy(update={"definition": writer.attach(definition), "at": time.time()}))
        except BaseException:
            writer.lease.release()
            raise
        run = Run(writer, model, self.settings.retries)
        self.runner.start(run, writer.lease, job)
        return run

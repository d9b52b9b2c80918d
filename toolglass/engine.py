"""The engine's parts, wired together, and their lifetime."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from toolglass.addresses import Guard
from toolglass.agent.presets import SHOP
from toolglass.agent.roster import Roster
from toolglass.agent.turns import Turns
from toolglass.deletion import Deletion
from toolglass.encoders.entailment import EntailmentModel
from toolglass.extraction.batch_run import BatchRun
from toolglass.extraction.batches import Batches
from toolglass.files import Files
from toolglass.knowledge.embedding import EmbeddingModel
from toolglass.knowledge.search import DocumentSearch
from toolglass.models.builtin.source import cache_folder
from toolglass.models.choice import Models
from toolglass.models.client import close_connections
from toolglass.publishing.guests import Guests
from toolglass.publishing.links import Links
from toolglass.reading.reader import Reader
from toolglass.review.opinion.opinions import Opinions
from toolglass.runs.job_queue import JobQueue, OpenJob
from toolglass.runs.runner import Runner
from toolglass.settings import Settings
from toolglass.storage.agent_links import AgentLink, find_link
from toolglass.storage.database import open_database
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.shares import Share, find_share
from toolglass.storage.sign_outs import SignOuts
from toolglass.storage.store import COMMAND_LINE_VISITOR, EVERYONE, Store
from toolglass.testing.judges import SmallJudge
from toolglass.testing.scoring import Scoring
from toolglass.testing.scoring_run import ScoringRun
from toolglass.tools.caller import ToolServices
from toolglass.tools.catalogue import Catalogue
from toolglass.tools.custom.custom_tools import BuiltTools, CustomTools
from toolglass.tools.support import SupportTools
from toolglass.tools.tool import Tool
from toolglass.tools.toolbox import Toolbox
from toolglass.tools.web import Web

if TYPE_CHECKING:
    from toolglass.storage.facts import FactStore

T = TypeVar("T")

SLOW_MODULES = (
    "toolglass.agent.graph",
    "toolglass.models.wire.chat_model",
    "genai_prices",
    "markdown_it",
)


class Engine:
    def __init__(self, settings: Settings, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self.settings = settings
        self._database = open_database(settings)
        guard = Guard(frozenset(settings.allowed_hosts.lower().replace(",", " ").split()))
        self.models = Models(settings, guard)
        self.runner = Runner(loop)
        self.reader = Reader()
        self.search = DocumentSearch(EmbeddingModel(cache_folder(), is_wanted=settings.search_by_meaning))
        self.files = Files(self.reader, self.runner, self.search)
        self.catalogue = Catalogue(settings)
        self.services = ToolServices(settings, Web(guard, settings.service_urls), self.reader, self.search)
        self.turns = Turns(self._database, self.models, self.runner, self.services)
        self.opinions = Opinions(self.turns, self.models, self.runner, EntailmentModel(cache_folder()))
        judge = SmallJudge(self.opinions.entailment)
        job_kinds: dict[ConversationKind, OpenJob] = {
            ConversationKind.EXTRACT: partial(BatchRun, reader=self.reader),
            ConversationKind.FORM_TEST: partial(BatchRun, reader=self.reader),
            ConversationKind.TEST: partial(ScoringRun, turns=self.turns, roster_of=self.roster, small_judge=judge),
        }
        self.jobs = JobQueue(self._database, self.models, self.runner, job_kinds)
        self.batches = Batches(self.models, self.jobs)
        self.scoring = Scoring(self.models, self.turns, self.jobs)
        self.links = Links(settings, self.models, self.turns, self.runner, self.roster)
        self.guests = Guests(self.links)
        self.deletion = Deletion(self._database, self.models, self.turns, self.search, self._custom_tools)
        self._support_tools = SupportTools(self.reader)
        self._built_tools = BuiltTools()

    def store(self, visitor: str) -> Store:
        return Store(self._database, visitor)

    @property
    def facts(self) -> "FactStore":
        from toolglass.storage.facts import FactStore

        return FactStore(self._database)

    def find_share(self, token: str) -> Share | None:
        return find_share(self._database, token)

    def find_link(self, token: str) -> AgentLink | None:
        return find_link(self._database, token)

    def toolbox(self, store: Store) -> Toolbox:
        def operators() -> dict[str, Tool]:
            return self._wait_for(self.catalogue.operators())

        return Toolbox(
            self.catalogue.included, self._custom_tools(store), operators, self._wait_for, self._support_tools
        )

    def roster(self, store: Store) -> Roster:
        return Roster(self.toolbox(store))

    @property
    def salt(self) -> str:
        return str(self.store(EVERYONE).preference("salt"))

    @property
    def sign_outs(self) -> SignOuts:
        return SignOuts(self.store(EVERYONE))

    def check_health(self) -> None:
        """Raise if the database or the background loop doesn't respond."""
        self.store(EVERYONE).preference("salt")
        self.runner.submit(asyncio.sleep(0)).result(5)

    def get_ready_to_serve(self) -> None:
        """Import what the first question would otherwise wait for, and start resuming jobs and deleting old data."""

        async def load() -> None:
            for module in SLOW_MODULES:
                import_module(module)
            for tool in SHOP.tools:
                assert tool.definition

        self.runner.submit(load()).result()
        self.reader.is_shared = self.settings.is_hosted
        self.jobs.keep_resuming(but_visitor=COMMAND_LINE_VISITOR)
        self.runner.submit(self.deletion.finish_interrupted())
        if days := self.settings.retention_days:
            self.runner.submit(self.deletion.keep_deleting_older_than(days))

    def close(self) -> None:
        self.jobs.close()
        self.runner.stop_all()
        self.runner.submit(self.search.close()).result()
        self.runner.submit(self.reader.close()).result()
        self.runner.submit(self.catalogue.close()).result()
        self.runner.submit(self.models.builtin.process.close()).result()
        self.runner.submit(close_connections()).result()
        self.runner.close()
        self._database.engine.dispose()

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        return self.runner.submit(work).result()

    def _custom_tools(self, store: Store) -> CustomTools:
        return CustomTools(store, self.services, self._built_tools, frozenset(self.catalogue.included))

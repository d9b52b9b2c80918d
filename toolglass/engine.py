"""What the pages and the command line can ask for. Every method may be called from any thread."""

from concurrent.futures import Future
from functools import partial
from typing import Any

from toolglass.agent.agents import Agent
from toolglass.agent.calls import close_calls
from toolglass.agent.graph import answer
from toolglass.agent.run import Run
from toolglass.agent.runner import Job, Runner
from toolglass.conversation.log import LeasedWriter, Log
from toolglass.conversation.steps import Question
from toolglass.documents.document import Document
from toolglass.documents.reader import Reader
from toolglass.extraction.batches import Batches
from toolglass.extraction.pile import Pile, Upload
from toolglass.extraction.suggestion import SAMPLE_CHARACTERS, SUGGESTION, suggest
from toolglass.models.choice import Models
from toolglass.models.client import close_connections
from toolglass.models.connection import check_connection
from toolglass.models.model import Model, Prompt
from toolglass.refusal import Refusal
from toolglass.settings import Settings
from toolglass.storage.database import open_database
from toolglass.storage.store import Store
from toolglass.text import estimate_tokens, shorten, well_formed

MAX_QUESTION_CHARACTERS = 20_000
COMMAND_LINE_VISITOR = "command-line"
TITLE_CHARACTERS = 80


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._database = open_database(settings)
        self.models = Models(settings)
        self.runner = Runner()
        self.reader = Reader()
        self.batches = Batches(self._database, self.models, self.runner)

    def store(self, visitor: str) -> Store:
        return Store(self._database, visitor)

    def ask(self, store: Store, agent: Agent, text: str, log: Log | None = None, timezone: str = "UTC") -> Run:
        """Save the question, in a new conversation unless `log` is given, and start answering it."""
        model = self.models.model(store)
        room = model.room(agent.instructions, agent.tool_definitions)
        text = _checked_question(text, room)
        log = log or Log(store, store.create(agent.kind, shorten(text, TITLE_CHARACTERS)))
        return self._begin(log, model, partial(answer, agent=agent), text, agent.definition(), timezone)

    def retry(self, log: Log, agent: Agent) -> None:
        """Take up the last turn from where it ended."""
        model = self.models.model(log.store)
        writer = LeasedWriter(log)
        # A second click or another tab may have finished it meanwhile.
        if writer.turn.status == "done":
            writer.lease.release()
        else:
            self.runner.start(Run(writer, model), writer.lease, partial(answer, agent=agent))

    def add_file(self, pile: Pile, name: str, data: bytes) -> Upload:
        """Start reading a file. One that can't be read stays in the pile, with its cause."""
        try:
            pile.check_room_for(len(data))
        except Refusal as refusal:
            return pile.add_unreadable(name, refusal)

        async def read_in_turn() -> Document:
            # Only one file of a pile waits at a time, so that 200 scans don't hold up another visitor's one.
            async with pile.turn:
                return await self.reader.read(name, data)

        pile.uploads.append(Upload(name, data, self.runner.submit(read_in_turn())))
        return pile.uploads[-1]

    def read(self, name: str, data: bytes) -> Future[Document]:
        return self.runner.submit(self.reader.read(name, data))

    def suggest_fields(self, store: Store, text: str) -> Run:
        """From a wish in words, or the start of a sample document. Only the latest suggestion's steps are kept."""
        if not (text := well_formed(text).strip()[:SAMPLE_CHARACTERS]):
            raise Refusal("Say what you want to collect, or add a sample document.")
        model = self.models.model(store)
        for earlier in store.recent("suggestion", 10):
            store.delete(earlier.id)
        return self._begin(
            Log(store, store.create("suggestion", "")), model, suggest, text, SUGGESTION.definition(), "UTC"
        )

    def warm(self, store: Store, agent: Agent | None) -> None:
        """Let the built-in model start, and read the agent's tools, before it is asked anything."""
        if self.models.choice(store).source == "builtin":
            prompt = agent.prompt([]) if agent else Prompt([])
            self.runner.submit(self.models.builtin.warm(prompt))

    def check_connection(self, model: Model) -> None:
        self.runner.submit(check_connection(model)).result()

    def close(self) -> None:
        self.batches.close()
        self.runner.stop_all()
        self.runner.submit(self.reader.close()).result()
        self.runner.submit(self.models.builtin.process.close()).result()
        self.runner.submit(close_connections()).result()
        self.runner.close()
        self._database.dispose()

    def _begin(self, log: Log, model: Model, job: Job, text: str, definition: dict[str, Any], timezone: str) -> Run:
        writer = LeasedWriter(log)
        try:
            close_calls(writer, was_stopped=False)
            writer.append(Question(text=text, definition=writer.attach(definition), timezone=timezone))
        except BaseException:
            writer.lease.release()
            raise
        run = Run(writer, model)
        self.runner.start(run, writer.lease, job)
        return run


def _checked_question(text: str, room: int | None) -> str:
    text = text.strip()
    if not text:
        raise Refusal("The question is empty.")
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise Refusal(
            f"This question has {len(text):,} characters, and the limit is {MAX_QUESTION_CHARACTERS:,}. Shorten it."
        )
    text = well_formed(text)
    if room is not None and (tokens := estimate_tokens(text)) > room:
        raise Refusal(
            f"This question is too long for the built-in model, which can read about {max(room, 0) * 100 // tokens}% "
            "of it. Shorten it, or connect a larger model in Settings."
        )
    return text

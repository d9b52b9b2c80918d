"""What a run of tests stores: its plan, what each record asks, and how each came out."""

from decimal import Decimal

from toolglass.conversation.definition import AgentDefinition
from toolglass.testing.harder import Variant
from toolglass.testing.marking import Cause, Mark
from toolglass.testing.sets import AgentTest, Frozen
from toolglass.text import with_version


class Plan(Frozen):
    set_id: str
    set_title: str
    agent: AgentDefinition
    title: str
    """The agent's title, or one from its files."""
    document_names: tuple[str, ...] = ()
    document_versions: tuple[str, ...] = ()
    wanted_model: str = ""
    """As `Models.choice` takes it. The job queue reads it by this name."""
    model: str
    host: str | None = None
    """Where the model is. None for the built-in one."""
    repeats: int = 1
    is_harder: bool = False
    has_small_judge: bool = False
    timezone: str = "UTC"
    at: float

    @property
    def tested(self) -> tuple[object, ...]:
        """Everything that was tested: the agent, its documents and its model."""
        return self.agent, self.document_versions, self.model, self.host

    @property
    def agent_title(self) -> str:
        return with_version(self.title, self.agent.saved_version)


class Asking(Frozen):
    """One asking of a test's question."""

    place: int
    """The same for all repeats of one question in one variant."""
    test: AgentTest
    variant: Variant = "plain"


class Outcome(Frozen):
    asked: str = ""
    answer: str = ""
    tools: tuple[str, ...] = ()
    """The names of the tools that it called."""
    marks: tuple[Mark, ...] = ()
    """Empty if the test doesn't apply, as when the tool that was to fail wasn't used."""
    cause: Cause | None = None
    seconds: float = 0
    dollars: Decimal | None = None
    error: str = ""
    """Why it couldn't run."""

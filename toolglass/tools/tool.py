"""A function that a model can call, with what people need to be told about it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import WithJsonSchema

from toolglass.text import shorten
from toolglass.tools.function import Arguments, Function

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

Number = Annotated[Decimal, WithJsonSchema({"type": "number"})]
"""An exact number. Pydantic would also offer the model a string."""


class Details:
    """Data that a function returns instead of an artifact, for `Tool.describe` to use. It isn't stored."""


@dataclass(frozen=True, eq=False)
class Tool:
    """A function that a model can call, with what people are told about it.

    `function` is async, so that it can be cancelled. It raises a Refusal to fail with a message of its own.
    """

    function: "Function | BaseTool"
    title: str
    describe: Callable[[Arguments, str, Any], str]
    """One plain sentence about a call that worked, from its arguments, its result and its artifact or `Details`."""
    toolkit: str = "Everyday"
    examples: tuple[str, ...] = ()
    """Messages that need this tool, from which a small model learns when to choose it."""
    label: Literal["Sample data", "Pretend"] | None = None
    changes: bool = False
    look_up: str | None = None
    """The name of the tool that looks up what this one changes."""
    announce: Callable[[Arguments], str] | None = None
    """What a call will do, for whoever is asked to approve it."""
    sends_to: str | None = None
    sends_to_the_model: bool = False
    """Whether it sends only to the model's provider, which has the whole conversation already."""
    service_note: str = ""
    """What else a visitor should know about the service that it sends to."""
    needs: Literal["provider", "secret"] | None = None
    reads_files: bool = False
    file: str | None = None
    """The name of the one file that it answers from."""
    address_input: str | None = None
    """The input in which the model chooses where a request goes."""
    check: Callable[[Arguments], object] | None = None
    """Refuses arguments for reasons that their JSON Schema can't give."""
    defaults: Arguments = field(default_factory=dict)
    """What it fills in for inputs that are left out, where its JSON Schema doesn't say."""
    own_schema: dict[str, Any] | None = None
    """The JSON Schema as its server wrote it. Calls are checked against this, and models are shown a simpler one."""
    timeout_seconds: float = 30.0
    custom_id: str | None = None
    """The id of a tool that a visitor made."""
    version: str = ""
    """It changes with what the tool does, so that an approval can't pass to another tool of the same name."""

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def id(self) -> str:
        return self.custom_id or self.name

    @property
    def is_outside(self) -> bool:
        """Whether its inputs go to somebody other than Toolglass and the model's provider."""
        return bool(self.sends_to) and not self.sends_to_the_model

    @property
    def all_defaults(self) -> Arguments:
        rules = self.parameters["properties"].items()
        declared = {name: rule.get("default") for name, rule in rules if isinstance(rule, dict)}
        return {name: value for name, value in (declared | self.defaults).items() if value not in (None, "")}

    @property
    def purpose(self) -> str:
        """The description's first paragraph. The rest tells the model how to write the inputs."""
        return self.function.description.partition("\n\n")[0]

    def is_looked_up_with(self, other: "Tool") -> bool:
        """Say whether another tool shows what this one would change. One that needs only the same inputs does."""
        if not self.changes or other.changes:
            return False
        own, others = (set(tool.parameters.get("required", ())) for tool in (self, other))
        return other.name == self.look_up or (bool(others) and others <= own and other.toolkit == self.toolkit)

    @cached_property
    def runnable(self) -> "BaseTool":
        from toolglass.tools.runnable import as_runnable

        return as_runnable(self.function)

    @cached_property
    def definition(self) -> dict[str, Any]:
        """What the model is shown, and what its arguments are checked against."""
        from langchain_core.utils.function_calling import convert_to_openai_tool

        function = convert_to_openai_tool(self.runnable)["function"]
        parameters = {"type": "object", "properties": {}, "additionalProperties": False, **function["parameters"]}
        return {"type": "function", "function": {**function, "parameters": parameters}}

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.definition["function"]["parameters"])


def describe_by_result(title: str) -> Callable[[Arguments, str, Any], str]:
    """Return a `describe` that quotes the start of the result, for a tool that Toolglass knows nothing else about."""
    return lambda _arguments, result, _artifact: f"{title}: {shorten(result, 120)}"

"""Which of a call's inputs could carry a visitor's data out. Text in a page or a file can tell a model to do that."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from toolglass.addresses import addresses_in, bare
from toolglass.conversation.definition import AgentDefinition
from toolglass.conversation.log import Log
from toolglass.tools.function import Arguments
from toolglass.tools.kits.facts import FACT_TOOLS
from toolglass.tools.tool import Tool

# Thai, Japanese and Chinese put no spaces between words, so each of their characters counts as a word.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[^\W{UNSPACED}]+(?:[.,]\d+)*|[^ ]")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# A model may add a few of these to the visitor's words. Many could spell something out.
PUNCTUATION, MAX_ADDED_PUNCTUATION = frozenset(",.?!:-/'\"’"), 4
WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)


@dataclass(frozen=True)
class Outgoing:
    """What a call would send that the visitor didn't give."""

    inputs: tuple[str, ...] = ()
    """The names of those inputs."""
    sites: tuple[str, ...] = ()
    """The hosts of the addresses that the model made up."""


def outgoing(log: Log, tool: Tool, arguments: Arguments) -> Outgoing:
    """Find a call's made-up addresses and, if the conversation can see private data, its untyped inputs."""
    if not tool.is_outside:
        return Outgoing()
    given, is_private = _given_addresses(log), sees_private_data(log)
    typed = _words(" ".join(turn.question.text for turn in log.turns)) if is_private else []
    inputs, sites = [], []
    for name, value in arguments.items():
        if value == tool.defaults.get(name):
            continue
        texts = [text for text in _free_texts({name: value}, tool.parameters) if bare(text) not in given]
        addresses = texts if name == tool.address_input else WEB_ADDRESS.findall(" ".join(texts))
        made_up = [_site(address) for address in addresses if bare(address) not in given]
        if made_up or (is_private and not _is_made_of(" ".join(texts), typed)):
            inputs.append(name)
            sites += made_up
    return Outgoing(tuple(inputs), tuple(dict.fromkeys(sites)))


def sees_private_data(log: Log) -> bool:
    """Say whether any turn had files, sheets or facts in reach. What it read may still be in the conversation."""
    return any(turn.question.attachments or reads_private_data(log.agent_of(turn)) for turn in log.turns)


def reads_private_data(agent: AgentDefinition) -> bool:
    fact_tools = {tool.name for tool in FACT_TOOLS}
    return any(tool.reads_files or tool.name in fact_tools for tool in agent.tools)


def _given_addresses(log: Log) -> set[str]:
    """Return the addresses that the visitor typed or a search found. Other results may only repeat the model."""
    given = set()
    for turn in log.turns:
        given |= addresses_in(turn.question.text)
        results = filter(None, map(turn.result_of, turn.calls))
        given |= {bare(address) for result in results for address in result.found_addresses}
    return given


def _site(address: str) -> str:
    # What stands before an @ is a user's name, which can be made to look like a host.
    return re.split(r"[/?#]", bare(address))[0].rpartition("@")[2]


def _free_texts(value: Any, schema: Any) -> Iterator[str]:
    """Yield all that the model wrote freely in a value. The tool's own names, choices and defaults are left out."""
    rule = schema if isinstance(schema, dict) else {}
    options = [each for each in (rule, *rule.get("anyOf", ())) if isinstance(each, dict)]
    offered = [choice for each in options for choice in (*each.get("enum", ()), each.get("const"), each.get("default"))]
    if isinstance(value, bool) or value in offered:
        return
    if isinstance(value, dict):
        known = rule.get("properties", {})
        for name, each in value.items():
            if name not in known:
                yield name
            yield from _free_texts(each, known.get(name))
    elif isinstance(value, list):
        for each in value:
            yield from _free_texts(each, rule.get("items"))
    else:
        yield str(value).removesuffix(".0") if isinstance(value, Decimal) else str(value)


def _words(text: str) -> list[str]:
    return WORD.findall(THOUSANDS.sub("", text))


def _is_made_of(text: str, typed: list[str]) -> bool:
    """Say whether a text has only typed words, in any order, and none more often than it was typed."""
    added = Counter(word.casefold() for word in _words(text)) - Counter(word.casefold() for word in typed)
    return added.keys() <= PUNCTUATION and added.total() <= MAX_ADDED_PUNCTUATION

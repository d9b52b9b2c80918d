"""Which calls wait for a person, and what that person decides."""

from toolglass.addresses import addresses_in, bare
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.steps import ApprovalAsked, Call, Decision, WhatIf
from toolglass.refusal import Refusal
from toolglass.text import well_formed
from toolglass.tools.arguments import check_arguments
from toolglass.tools.function import Arguments
from toolglass.tools.tool import Tool

MAX_REASON_CHARACTERS = 2_000
MADE_UP = "The model made this address up, and this agent can read your files. An address can carry data out."


def question_about(log: Log, agent: Agent, tool: Tool, call: Call, arguments: Arguments) -> ApprovalAsked | None:
    """Return the approval that a call needs, or None if it may run freely."""
    address = arguments.get(tool.address_input or "")
    if address and _has_seen_files(log) and bare(address) not in _given_addresses(log):
        reason = MADE_UP
    elif tool.changes and any(isinstance(step, WhatIf) for step in log.turns[-1].steps.values()):
        reason = "This is only a what-if, but the change would be real."
    elif agent.use_of(tool).asks_first:
        reason = "This changes something." if tool.changes else "This agent asks before it uses this tool."
    else:
        return None
    sentence = tool.announce(arguments) if tool.announce else f"Run {tool.title}"
    return ApprovalAsked(call=call.id, sentence=well_formed(sentence), reason=reason)


def checked_decision(agent: Agent, call: Call, decision: Decision) -> Decision:
    """Validate a decision. If its edited inputs are invalid it is refused, and the call keeps waiting."""
    if len(decision.reason) > MAX_REASON_CHARACTERS:
        raise Refusal(f"The reason is over {MAX_REASON_CHARACTERS:,} characters. Shorten it.")
    if decision.arguments is not None and (tool := agent.tool(call.name)):
        try:
            check_arguments(tool, decision.arguments)
        except Refusal as refusal:
            raise Refusal(f"Not approved yet: {str(refusal).removesuffix('.')}.") from None
    return decision.model_copy(update={"reason": well_formed(decision.reason).strip()})


def _has_seen_files(log: Log) -> bool:
    """Say whether any turn could read files, since what it read may still be in the conversation."""
    can_read = any(tool.reads_files for turn in log.turns for tool in log.agent_of(turn).tools)
    return can_read or any(turn.question.attachments for turn in log.turns)


def _given_addresses(log: Log) -> set[str]:
    """Return the addresses that the visitor typed or a search found. Other results may only repeat the model."""
    given = set()
    for turn in log.turns:
        given |= addresses_in(turn.question.text)
        results = filter(None, map(turn.result_of, turn.calls))
        given |= {bare(address) for result in results for address in result.found_addresses}
    return given

"""Which calls wait for a person, and what that person decides."""

from toolglass.agent.agents import Agent
from toolglass.agent.outgoing import Outgoing, outgoing
from toolglass.conversation.definition import ToolDefinition
from toolglass.conversation.log import Log
from toolglass.conversation.steps import ApprovalAsked, Call, Decision, WhatIf
from toolglass.conversation.turns import Turn
from toolglass.exact_json import exact_json, parse_arguments
from toolglass.refusal import Refusal
from toolglass.storage.kinds import ConversationKind
from toolglass.text import well_formed
from toolglass.tools.arguments import check_arguments
from toolglass.tools.function import Arguments
from toolglass.tools.kits.facts import FACT_TOOLS
from toolglass.tools.tool import Tool

MAX_REASON_CHARACTERS = 2_000
MADE_UP = "The model made this address up, or copied it from a page or a file. An address can carry your data out."
NOT_TYPED = "This has words that you didn't type, and the model can see your files, sheets or saved facts."


def question_about(log: Log, agent: Agent, tool: Tool, call: Call, arguments: Arguments) -> ApprovalAsked | None:
    """Return the approval that a call needs, or None if it may run freely."""
    if log.listing.kind == ConversationKind.TRIAL:
        # The visitor filled in this call and ran it by hand.
        return None
    leaving = outgoing(log, tool, arguments)
    reasons = _reasons(log, agent, tool, leaving)
    if not reasons or _is_allowed(log, tool, leaving):
        return None
    return ApprovalAsked(
        call=call.id,
        sentence=well_formed(tool.announce(arguments) if tool.announce else f"Run {tool.title}"),
        reason=" ".join(reasons),
        untyped=tuple(map(well_formed, leaving.inputs)),
        sites=tuple(map(well_formed, leaving.sites)),
        defaults=exact_json(tool.all_defaults),
    )


def needs_the_owner(tool: ToolDefinition) -> bool:
    """Say whether each of a guest's calls of this tool waits for the agent's owner."""
    return not _stays_with_the_guest(tool) and (tool.changes or bool(tool.use and tool.use.asks_first))


def waits_for_the_owner(log: Log, turn: Turn, call: Call) -> bool:
    """Say whether a guest's waiting call is for the owner to decide, and not for the guest."""
    tool = log.agent_of(turn).tool(call.name)
    return tool is None or not _stays_with_the_guest(tool)


def _stays_with_the_guest(tool: ToolDefinition) -> bool:
    """Say whether a tool touches nothing but a guest's own sample data and facts."""
    return tool.sample or tool.pretend or any(tool.id == each.id for each in FACT_TOOLS)


def checked_decision(agent: Agent, call: Call, decision: Decision) -> Decision:
    """Validate a decision. If it is refused, the call keeps waiting."""
    if len(decision.reason) > MAX_REASON_CHARACTERS:
        raise Refusal(f"The reason is over {MAX_REASON_CHARACTERS:,} characters. Shorten it.")
    tool = agent.tool(call.name)
    if decision.allows_tool and not decision.is_approved:
        raise Refusal("A tool can be allowed only when its call is approved.")
    if decision.allows_tool and tool and tool.changes:
        raise Refusal(f"“{tool.title}” changes things, so each of its calls needs its own approval.")
    if decision.arguments is not None and tool:
        try:
            check_arguments(tool, decision.arguments)
        except Refusal as refusal:
            raise Refusal(f"Not approved yet: {str(refusal).removesuffix('.')}.") from None
    return decision.model_copy(update={"reason": well_formed(decision.reason).strip()})


def now_allowed(log: Log, agent: Agent) -> list[Call]:
    """Return the waiting calls of tools that have been allowed since those calls asked."""
    turn = log.turns[-1]
    return [
        call
        for call in turn.waiting_calls
        if (tool := agent.tool(call.name))
        and _is_allowed(log, tool, outgoing(log, tool, parse_arguments(turn.arguments_of(call))))
    ]


def defaults_used(asked: ApprovalAsked, arguments: Arguments) -> Arguments:
    """Return the defaults that a call will run with, because these arguments leave them out."""
    return {name: value for name, value in parse_arguments(asked.defaults).items() if arguments.get(name) is None}


def _reasons(log: Log, agent: Agent, tool: Tool, leaving: Outgoing) -> list[str]:
    reasons = []
    is_what_if = any(isinstance(step, WhatIf) for step in log.turns[-1].steps.values())
    # “Runs freely” was chosen for the owner's own questions.
    listed = log.agent_of(log.turns[-1]).tool(tool.name) if log.listing.asker else None
    is_for_the_owner = listed is not None and needs_the_owner(listed)
    if tool.changes and (is_what_if or is_for_the_owner or leaving.inputs or agent.use_of(tool).asks_first):
        if tool.label == "Pretend":
            reasons.append("It asks first, as the real tool would.")
        elif is_what_if:
            reasons.append("This is only a what-if, but the change would be real.")
        else:
            reasons.append("This changes something.")
    if leaving.inputs:
        reasons.append(MADE_UP if leaving.sites else NOT_TYPED)
    if not reasons and agent.use_of(tool).asks_first:
        reasons.append("This agent asks before it uses this tool.")
    return reasons


def _is_allowed(log: Log, tool: Tool, leaving: Outgoing) -> bool:
    """Say whether the visitor allowed this tool in this conversation, as it is now, and for these sites."""
    if tool.changes:
        return False
    allowed: list[ApprovalAsked] = []
    current = _identity(log.agent_of(log.turns[-1]).tool(tool.name))
    # A fork is another conversation, so what it copied allows nothing.
    for turn in (each for each in log.turns if each.seq >= (log.listing.parent_seq or 0)):
        if _identity(log.agent_of(turn).tool(tool.name)) != current:
            allowed = []
            continue
        for call in (each for each in turn.calls if each.name == tool.name):
            decision, asked = turn.step_for(call, Decision), turn.step_for(call, ApprovalAsked)
            if decision and decision.allows_tool and asked:
                allowed.append(asked)
    return bool(allowed) and set(leaving.sites) <= {site for each in allowed for site in each.sites}


def _identity(tool: ToolDefinition | None) -> ToolDefinition | None:
    """Return a tool's definition without how the agent uses it. Not every kind of tool has a version."""
    return tool and tool.model_copy(update={"use": None})

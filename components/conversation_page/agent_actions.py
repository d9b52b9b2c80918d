"""The buttons below the question box: what to do next with the agent, and its menu."""

from components.agents.choice import draft_to_change, latest_files, remember_files
from components.conversation.state import MEMORY, TOOLS, OpenConversation
from components.guests.publish import open_publish_dialog
from components.widgets.clicks import button_html, icon_html, when_pressed
from components.widgets.safe_text import escaped
from toolglass.agent.agents import Agent
from toolglass.agent.presets import AGENTS, FILES, SHEET
from toolglass.text import shorten


def agent_actions_html(conversation: OpenConversation, agent: Agent) -> str:
    """Render the buttons as markup, which adds no element to a turn, and register their handlers."""
    when_pressed("select", conversation.select)
    if agent.is_chat:
        return button_html(icon_html("neurology") + "Memory", "select", MEMORY, "tg-on-phone")
    when_pressed("test-agent", lambda _: _test(conversation, agent))
    when_pressed("publish-agent", lambda _: open_publish_dialog(conversation.kind))
    when_pressed("change-agent", lambda _: _change(conversation, agent))
    shown, folded = "", button_html(icon_html("handyman") + "Tools and files", "select", TOOLS)
    folded += button_html(icon_html("neurology") + "Memory", "select", MEMORY)
    # An empty conversation has its own buttons, under the choice of agent.
    if conversation.turns:
        shown = button_html(icon_html("checklist") + "Test this agent", "test-agent")
        shown += button_html(icon_html("link") + "Publish", "publish-agent")
        label = "Copy and change" if agent.name in AGENTS else "Change"
        label = "Keep as an agent" if agent.name in (SHEET.name, FILES.name) else label
        folded += button_html(icon_html("edit") + label, "change-agent")
    title = icon_html("smart_toy") + escaped(shorten(agent.title, 16)) + icon_html("expand_less")
    opener = f'<button class="tg-button" popovertarget="agent-menu">{title}</button>'
    return f'{shown}{opener}<div class="tg-menu" id="agent-menu" popover>{folded}</div>'


def _test(conversation: OpenConversation, agent: Agent) -> None:
    if agent.name in (SHEET.name, FILES.name):
        # The Tests page has one choice for dropped files, and this conversation's may not be the latest.
        remember_files(agent)
        if not (agent.added or agent.added_documents) or (dropped := latest_files()) is None:
            conversation.problem = "This agent's files were deleted, so there is nothing to test. Drop them again."
            return
        agent = dropped
    conversation.leave_for("pages/tests.py", agent=agent.name)


def _change(conversation: OpenConversation, agent: Agent) -> None:
    conversation.switch_to(None)
    conversation.draft = draft_to_change(agent)

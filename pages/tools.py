"""Every tool, trying one by hand, and making your own."""

from components.runtime.drafts import keep_draft
from components.runtime.services import toolbox
from components.tools.api_picker import show_api_picker
from components.tools.catalogue import show_catalogue
from components.tools.chosen_tool import show_chosen_tool
from components.tools.editor import show_tool_editor
from components.tools.state import ApiDraft, tools_page_state
from components.tools.welcome import show_welcome

state = tools_page_state()
keep_draft(state, "tool", is_large=isinstance(state.draft, ApiDraft))
tools = toolbox().all()
show_catalogue(state, tools.values())
if isinstance(state.draft, ApiDraft):
    show_api_picker(state, state.draft)
elif state.draft:
    show_tool_editor(state, state.draft)
elif state.selected in tools:
    show_chosen_tool(state, tools[state.selected])
else:
    show_welcome(state)

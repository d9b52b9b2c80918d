"""Having the built-in model read ahead, while the visitor types."""

from langchain_core.messages import SystemMessage

from toolglass.models.builtin.answer_prompt import ANSWER_OPENING, FileAnswer, answers_from_files
from toolglass.models.builtin.passes import PLAIN_SLOT, SHEET_SLOT, TOOL_SLOT
from toolglass.models.builtin.prompt_cache import Opening, PromptCache
from toolglass.models.builtin.sheet_prompt import SHEET_OPENING, sheet_messages
from toolglass.models.builtin.sheet_sql import Dialect
from toolglass.models.builtin.sorting import SORTING_OPENING
from toolglass.models.builtin.transcript import OPENING, system_message
from toolglass.models.endpoint import Endpoint
from toolglass.models.model import Prompt

TOOL_OPENING: Opening = [SystemMessage(OPENING)]
SHARED_OPENINGS = (SORTING_OPENING, ANSWER_OPENING, TOOL_OPENING, SHEET_OPENING)


async def load_tools(prompts: PromptCache, endpoint: Endpoint, prompt: Prompt) -> None:
    """Load the opening that all agents share, and the agent's own instructions and tools unless they are private."""
    own: list[Opening] = [] if prompt.is_private else [[system_message(prompt)]]
    await prompts.load(endpoint, TOOL_SLOT, TOOL_OPENING, *own)


async def read_ahead(prompts: PromptCache, endpoint: Endpoint, prompt: Prompt) -> None:
    """Read what this prompt's first question will need. The first time, save the other shared openings too."""
    await _read_own(prompts, endpoint, prompt)
    if unsaved := [opening for opening in SHARED_OPENINGS if not prompts.is_saved(opening)]:
        for opening in unsaved:
            await prompts.load(endpoint, SHEET_SLOT, opening)
        await _read_own(prompts, endpoint, prompt)


async def _read_own(prompts: PromptCache, endpoint: Endpoint, prompt: Prompt) -> None:
    if answers_from_files(prompt):
        await prompts.load(endpoint, PLAIN_SLOT, ANSWER_OPENING)
        await prompts.read(endpoint, PLAIN_SLOT, FileAnswer(prompt).messages())
    else:
        await load_tools(prompts, endpoint, prompt)
        await prompts.read(endpoint, TOOL_SLOT, [system_message(prompt)])
    if sheet := max(prompt.sheets.values(), key=lambda each: len(each.dataset.columns), default=None):
        await prompts.load(endpoint, SHEET_SLOT, SHEET_OPENING)
        await prompts.read(endpoint, SHEET_SLOT, sheet_messages(sheet.name, Dialect(sheet.dataset)))

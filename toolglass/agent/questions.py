"""Checking a question before it is saved."""

from collections.abc import Sequence

from toolglass.agent.agents import Agent
from toolglass.conversation.memory import size_of
from toolglass.conversation.messages import question_message
from toolglass.conversation.steps import Attachment, Question
from toolglass.documents.document import MAX_FILE_CHARACTERS
from toolglass.documents.message_pictures import MAX_PICTURES_SENT, pictures_in
from toolglass.models.model import Model
from toolglass.models.vision import check_readable_without_pictures
from toolglass.refusal import Refusal
from toolglass.text import estimate_tokens, shorten, well_formed

MAX_QUESTION_CHARACTERS = 20_000
MAX_ATTACHMENTS = 10
MAX_SENT_CHARACTERS = 500_000
TOKENS_FOR_PASSAGES = 1_500
BUILTIN_READS_IN_A_MINUTE = 2_500
TITLE_CHARACTERS = 80


def checked_question(
    text: str, attachments: Sequence[Attachment], timezone: str, model: Model, agent: Agent
) -> Question:
    """Build a question step, refusing one that is empty or too long. Its agent definition is added when it is saved."""
    text = text.strip()
    if not (text or attachments):
        raise Refusal("The question is empty.")
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise Refusal(
            f"This question has {len(text):,} characters, and the limit is {MAX_QUESTION_CHARACTERS:,}. Shorten it."
        )
    if len(attachments) > MAX_ATTACHMENTS or sum(len(each.text) for each in attachments) > MAX_FILE_CHARACTERS:
        raise Refusal(
            f"A question takes up to {MAX_ATTACHMENTS} documents, with {MAX_FILE_CHARACTERS:,} characters in all. "
            "Remove some, or give them to an agent on the Playground."
        )
    text, room = well_formed(text), model.room(agent.instructions, agent.tool_definitions)
    attachments = _fitted(text, attachments, _room_for_attachments(room, model, agent), model)
    message = question_message(text, attachments)
    if not model.may_see:
        check_readable_without_pictures([message])
    elif (pictures := len(pictures_in([message]))) > MAX_PICTURES_SENT:
        raise Refusal(
            f"This question has {pictures} pictures or scans, and the limit is {MAX_PICTURES_SENT}. Remove some."
        )
    if room is not None and (tokens := size_of([message], sees=model.may_see)) > room:
        if estimate_tokens(agent.instructions) > max(tokens, room):
            raise Refusal("The instructions leave this model no room for the question. Shorten them, under Memory.")
        raise Refusal(
            f"This question{', with its documents,' if attachments else ''} is too long for "
            f"{'the built-in model' if model.address is None else 'this model'}, which can read about "
            f"{max(room, 0) * 100 // tokens}% of it. Shorten it, or connect a larger model in Settings."
        )
    return Question(text=text, attachments=tuple(attachments), timezone=timezone, definition="")


def to_be_searched(attachment: Attachment) -> Attachment:
    """Return an attachment as one that is searched and not sent. A picture without writing can only be sent."""
    return attachment.model_copy(update={"is_searched": True, "pictures": ()}) if attachment.text else attachment


def _room_for_attachments(room: int | None, model: Model, agent: Agent) -> int | None:
    """An agent on the built-in model searches what would take it minutes to read. Chat sends all that fits."""
    return room if model.address or agent.is_chat or room is None else min(room, BUILTIN_READS_IN_A_MINUTE)


def _fitted(text: str, attachments: Sequence[Attachment], room: int | None, model: Model) -> list[Attachment]:
    """Have the longest attachments searched, until the rest can be sent."""
    fitted = list(attachments)
    for place in sorted(range(len(fitted)), key=lambda place: -len(fitted[place].text)):
        if sum(len(each.text) for each in fitted if not each.is_searched) <= MAX_SENT_CHARACTERS:
            reserved = TOKENS_FOR_PASSAGES if any(each.is_searched for each in fitted) else 0
            if room is None or size_of([question_message(text, fitted)], sees=model.may_see) + reserved <= room:
                break
        fitted[place] = to_be_searched(fitted[place])
    return fitted


def title_from(question: Question) -> str:
    return shorten(question.text or question.attachments[0].name, TITLE_CHARACTERS)

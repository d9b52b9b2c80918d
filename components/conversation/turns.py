"""One turn as markup: the question, the steps that followed, the answer and what can be done with it."""

from components.conversation.activity import activity_html
from components.conversation.answer_check import findings_html, marked_answer
from components.conversation.state import OUTBOX, SAMPLE_DATABASE, OpenConversation
from components.conversation.timeline import timeline_html
from components.runtime.services import engine
from components.widgets.artifacts import artifact_html, cautions_html
from components.widgets.clicks import button_html, copy_html, icon_html
from components.widgets.pictures import thumbnails_html
from components.widgets.safe_text import escaped, note_html, problem_html, prose_html
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Attachment, DirectAnswer, Halt
from toolglass.conversation.timeline import CallEntry, Entry, ModelEntry, timeline
from toolglass.conversation.turns import ANSWER_WAS_CUT, REQUEST_WAS_CUT, Turn
from toolglass.documents.message_pictures import MAX_PICTURES_SENT
from toolglass.text import counted
from toolglass.tools.kits.outbox import SEND_EMAIL

INTERRUPTED = "Toolglass was interrupted before this was finished. Every step so far is saved."


def question_html(log: Log, turn: Turn) -> str:
    files = (_attachment_html(log, each) for each in turn.question.attachments)
    text = f'<div class="tg-text" dir="auto" data-question="{log.id}-{turn.seq}">{escaped(turn.question.text)}</div>'
    return _message("user", "person", "".join(files) + text)


def reply_html(conversation: OpenConversation, log: Log, turn: Turn, agent: Agent, selected: str | None) -> str:
    is_live = conversation.is_live(turn) and turn.status != "done"
    entries = timeline(log, turn, is_live=is_live)
    steps = [each for each in entries if not agent.is_chat or not isinstance(each, ModelEntry) or each.step.summarises]
    parts = [timeline_html(steps, selected), *(_artifact(log, turn, each) for each in entries)]
    if is_live:
        parts.append(activity_html(log, with_text=True))
    else:
        aside = conversation.asides.get(turn.seq)
        answer = marked_answer(conversation, log, turn)
        parts += [_both_answers(turn, answer.text_html(), aside) if aside else answer.text_html()]
        parts += [
            findings_html(conversation, log, turn, answer),
            *map(note_html, _remarks(turn)),
            _way_to_sample_data(entries),
        ]
        if turn.status != "waiting":
            parts += [_unfinished(log, turn, agent), _actions(log, turn, agent, has_aside=aside is not None)]
    return _message("assistant", "smart_toy", "".join(parts))


def _attachment_html(log: Log, attachment: Attachment) -> str:
    size = [counted(len(attachment.text), "character")] if attachment.text else []
    size += ["too long to send, so it is searched"] if attachment.is_searched else []
    note = note_html(" · ".join([attachment.name, *size, *attachment.warnings]), "attach_file")
    return thumbnails_html(log, [picture.blob for picture in attachment.pictures], attachment.name) + note


def _message(role: str, icon: str, content: str) -> str:
    label = f'role="group" aria-label="Chat message from {role}"'
    return f'<div class="tg-chat tg-from-{role}" {label}>{icon_html(icon)}<div>{content}</div></div>'


def _artifact(log: Log, turn: Turn, entry: Entry) -> str:
    if isinstance(entry, CallEntry) and entry.result and (digest := entry.result.artifact):
        shown = artifact_html(log.blob(digest), f"downloads/media/{log.id}/{digest}")
        return shown + cautions_html(log.blob(digest), f"{turn.seq} {digest}")
    return ""


def _way_to_sample_data(entries: list[Entry]) -> str:
    """Render buttons that open the sample database and the outbox, if the turn changed them."""
    tools = [each.tool for each in entries if isinstance(each, CallEntry) and each.tool and each.status == "ok"]
    ways = [
        ("See the sample database", SAMPLE_DATABASE, any(tool.changes and tool.sample for tool in tools)),
        ("See the outbox", OUTBOX, any(tool.name == SEND_EMAIL.name for tool in tools)),
    ]
    buttons = " ".join(
        button_html(icon_html("table_view") + label, "select", panel, "tg-framed")
        for label, panel, was_changed in ways
        if was_changed
    )
    return f"<div>{buttons}</div>" if buttons else ""


def _both_answers(turn: Turn, with_memory: str, aside: Log) -> str:
    # It may have ended since the page read it.
    if not (is_running := engine().runner.is_running(aside)):
        aside.refresh()
    last = aside.turns[0] if aside.turns else None
    if last and last.status == "done":
        without = prose_html(last.answer)
    elif last and is_running:
        without = activity_html(aside, with_text=True)
    elif last and isinstance(last.last, Halt):
        without = problem_html(last.last.message)
    else:
        without = problem_html("This answer needed an approval, or was interrupted. Remove it, and ask again.")
    boxes = (
        f'<div class="tg-answer"><b>{title}</b>{body}</div>'
        for title, body in [("With memory", with_memory), ("Without memory", without)]
    )
    request = button_html("See its request", "select", f"aside-{turn.seq}") if last and last.model_calls else ""
    remove = button_html(f"{icon_html('close')}Remove", "remove-aside", turn.seq)
    note = note_html("The second was sent only the instructions and this question. It isn't remembered.")
    return f'<div class="tg-answers">{"".join(boxes)}</div>{note}<div class="tg-actions">{request}{remove}</div>'


def _remarks(turn: Turn) -> list[str]:
    if not turn.answer:
        return []
    reply, remarks = turn.model_calls[-1], []
    if isinstance(turn.last, DirectAnswer):
        remarks.append("This is the tool's own result. The model didn't write it.")
    elif reply.status != "ok":
        remarks.append("This is only part of an answer.")
    elif reply.finish_reason in ANSWER_WAS_CUT:
        remarks.append(ANSWER_WAS_CUT[reply.finish_reason])
    if turn.was_request_cut:
        remarks.append(REQUEST_WAS_CUT)
    if "temperature" in reply.left_out:
        remarks.append("This model has no setting for creativity, so yours wasn't sent.")
    if reply.unsent_pictures and any(request.pictures for request in reply.requests[-1:]):
        remarks.append(f"The model was shown only the latest {MAX_PICTURES_SENT} pictures, and the others' text.")
    elif reply.unsent_pictures:
        was_tried = any(request.pictures for request in reply.requests)
        why = "The model refused the pictures" if was_tried else "This model can't see pictures"
        remarks.append(f"{why}, so it was sent only the writing that was recognised in them.")
    if reply.is_context_full:
        why = "The provider said that the conversation was too long" if reply.shrunk_to else "The context filled up"
        oldest = "exchange" if reply.forgotten_turns == 1 else counted(reply.forgotten_turns, "exchange")
        remarks.append(f"{why}, so the model is no longer sent the oldest {oldest}.")
    return remarks


def _unfinished(log: Log, turn: Turn, agent: Agent) -> str:
    """Render why a turn has no answer, with Try again if it is the last turn."""
    last, is_last = turn.last, turn is log.turns[-1]
    if turn.status == "done":
        return ""
    if turn.was_too_long and not is_last:
        return note_html("This question was too long, so it isn't remembered.")
    if isinstance(last, Halt) and last.status == "failed":
        why = problem_html(last.message)
    else:
        why = note_html(last.message if isinstance(last, Halt) else INTERRUPTED, "stop_circle")
    if not is_last:
        return why
    is_changed = agent.with_settings_of(log.agent_of(turn)) != agent
    note = "Try again uses this question's old settings. Regenerate, under More, uses your new ones."
    retry = button_html(icon_html("refresh") + "Try again", "retry", style="tg-framed")
    return f"{why}<div>{retry}</div>{note_html(note) if is_changed else ''}"


def _actions(log: Log, turn: Turn, agent: Agent, *, has_aside: bool) -> str:
    def button(label: str, icon: str, action: str, value: object = turn.seq) -> str:
        return button_html(icon_html(icon) + label, action, value)

    replies = [seq for seq, step in turn.steps.items() if turn.model_calls and step is turn.model_calls[-1]]
    has_steps, had_memory = turn.calls or not agent.is_chat, turn.seq > 0 and log.agent_of(turn).memory.keeps != "none"
    buttons = [button("Review", "fact_check", "review")] if has_steps else []
    folded = [button("Regenerate", "refresh", "regenerate"), button("Edit", "edit", "edit")]
    folded += [button("Save as a test", "checklist", "save-test")] if turn.question.text else []
    copy = [copy_html(turn.answer)] if turn.answer else []
    about_memory = [button("What it knew", "visibility", "select", seq) for seq in replies]
    if turn.status == "done" and not has_aside and (had_memory or agent.keeps_facts):
        about_memory.append(button("Ask again without memory", "compare", "without-memory"))
    # Memory is what Chat is about. For an agent, it matters less than its steps.
    if has_steps:
        buttons, folded = buttons + copy, folded + about_memory
    else:
        buttons, folded = about_memory, copy + folded
    menu, version = f"more-{log.id}-{turn.seq}", log.agent_of(turn).saved_version
    buttons.append(f'<button class="tg-button" popovertarget="{menu}">{icon_html("more_horiz")}More</button>')
    buttons.append(f'<div class="tg-menu" id="{menu}" popover>{"".join(folded)}</div>')
    buttons += [f"<span>Version {version}</span>"] if version else []
    return f'<div class="tg-actions">{"".join(buttons)}</div>'

"""Questions, the steps that followed, and answers."""

import streamlit as st

from components.actions import show_unfinished
from components.answer_check import show_answer_check
from components.approval import show_approval
from components.artifacts import show_exhibit
from components.asides import show_both_answers
from components.live import show_progress
from components.opened import OpenConversation
from components.review.addresses import run_id
from components.steps import show_timeline, shown_entry
from components.turn_actions import show_editing, show_turn_actions
from components.untrusted import literal, show_markdown, show_text
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.steps import DirectAnswer
from toolglass.conversation.timeline import CallEntry, ModelEntry, timeline
from toolglass.conversation.turns import Turn
from toolglass.storage.store import Listing
from toolglass.text import counted


def show_transcript(conversation: OpenConversation, log: Log, agent: Agent) -> None:
    hidden = len(log.turns) - conversation.turns_shown
    if hidden > 0:
        label = f"Show earlier questions ({hidden:,} more)"
        st.button(label, type="tertiary", icon=":material/history:", on_click=_show_more, args=(conversation,))
    selected = shown_entry(conversation, follows=not agent.is_chat)
    asides = {listing.parent_seq: listing for listing in log.store.asides(log.id)}
    for turn in log.turns[max(hidden, 0) :]:
        with st.container(key=f"turn-{turn.seq}"):
            if turn.seq == log.listing.parent_seq:
                _show_fork_point(conversation, log)
            with st.chat_message("user", avatar=":material/person:"):
                _show_question(conversation, log, turn)
            with st.chat_message("assistant", avatar=":material/smart_toy:"):
                entries = timeline(log, turn, is_live=conversation.is_live(turn))
                summaries = [each for each in entries if isinstance(each, ModelEntry) and each.step.summarises]
                show_timeline(
                    conversation, [*summaries] if agent.is_chat else entries, selected.key if selected else None
                )
                with st.container(gap="xsmall"):
                    calls = [each for each in entries if isinstance(each, CallEntry)]
                    _show_exhibits(log, calls)
                    if turn.status == "waiting" and not conversation.is_live(turn):
                        waiting = next(each for each in calls if each.status == "waiting")
                        show_answer_check(conversation, turn)
                        show_approval(conversation, log, turn, waiting, agent)
                    else:
                        _show_reply(conversation, log, turn, agent, asides.get(turn.seq))


def _show_exhibits(log: Log, calls: list[CallEntry]) -> None:
    for entry in calls:
        if entry.result and entry.result.artifact:
            show_exhibit(log.blob(entry.result.artifact))


def _show_fork_point(conversation: OpenConversation, log: Log) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="actions-fork"):
        st.caption(":material/fork_right: This is a fork, which goes its own way from here.", width="content")
        if (parent := log.listing.parent) and log.store.find(parent):
            st.button("Open the original", type="tertiary", on_click=conversation.open, args=(parent,))
            both = {
                "run": run_id(parent, log.listing.parent_seq or 0),
                "with": run_id(log.id, log.listing.parent_seq or 0),
            }
            st.page_link("pages/review.py", label="Compare them", query_params=both)


def _show_question(conversation: OpenConversation, log: Log, turn: Turn) -> None:
    for attachment in turn.question.attachments:
        about = f":material/attach_file: {literal(attachment.name)} · {counted(len(attachment.text), 'character')}"
        st.caption(" · ".join([about, *map(literal, attachment.warnings)]))
    if conversation.editing == turn.seq:
        show_editing(conversation, log, turn)
    elif turn.question.text:
        show_text(turn.question.text)


def _show_reply(conversation: OpenConversation, log: Log, turn: Turn, agent: Agent, aside: Listing | None) -> None:
    is_live = conversation.is_live(turn)
    if is_live and turn.status != "done":
        show_progress(log, len(log.steps), with_text=True)
        return
    if aside:
        show_both_answers(conversation, log, turn, aside)
    else:
        show_markdown(turn.answer)
    _show_remarks(turn)
    show_answer_check(conversation, turn)
    if turn.was_too_long and turn is not conversation.turns[-1]:
        st.caption("This question was too long, so it isn't remembered.")
    elif turn.status != "done":
        show_unfinished(conversation, turn, agent)
    show_turn_actions(conversation, log, turn, agent, has_aside=aside is not None)
    if is_live:
        show_progress(log, len(log.steps), with_text=False)


def _show_remarks(turn: Turn) -> None:
    if not turn.answer:
        return
    reply = turn.model_calls[-1]
    if isinstance(turn.last, DirectAnswer):
        st.caption("This is the tool's own result. The model didn't write it.")
    elif reply.status != "ok":
        st.caption("This is only part of an answer.")
    elif reply.finish_reason == "length":
        st.caption("The answer was cut off at the model's length limit.")
    elif reply.finish_reason == "content_filter":
        st.caption("The answer was cut off by the provider's content filter.")
    if "temperature" in reply.left_out:
        st.caption("This model has no setting for creativity, so yours wasn't sent.")
    if reply.is_context_full:
        why = "The provider said that the conversation was too long" if reply.shrunk_to else "The context filled up"
        st.caption(f"{why}, so the oldest {counted(reply.forgotten_turns, 'exchange').removeprefix('1 ')} left it.")


def _show_more(conversation: OpenConversation) -> None:
    conversation.turns_shown *= 4

"""A model call in the inspector."""

from typing import Any

import streamlit as st

from components.inspector.messages import forgotten_html, latest, message_html, show_meter
from components.widgets.pictures import thumbnails_html
from components.widgets.safe_text import literal, prose_html, show_text
from components.widgets.values import inputs_html, show_label, show_raw, show_raw_message
from toolglass.conversation.log import Log
from toolglass.conversation.memory import TOKENS_AROUND_A_MESSAGE
from toolglass.conversation.messages import ai_message, described_call
from toolglass.conversation.pictures import pictures_named_in
from toolglass.conversation.requests import history_field, is_exact, readable_body, rebuild
from toolglass.conversation.spending import spending_of
from toolglass.conversation.steps import ModelCall
from toolglass.exact_json import exact_json
from toolglass.storage.kinds import ConversationKind
from toolglass.text import counted, estimate_tokens

KINDS = {"system": "System", "developer": "System", "user": "Human", "assistant": "AI", "tool": "Tool"}
NOTABLE_WAIT_SECONDS = 3


def show_model_call(log: Log, step: ModelCall) -> None:
    st.caption(f"{literal(step.model)} · {_tokens(step)}", help="A token is a piece of a word. Providers charge by it.")
    if step.compute_seconds and step.seconds - step.compute_seconds > NOTABLE_WAIT_SECONDS:
        st.caption(f"It worked for {step.compute_seconds:.1f} s. The rest was spent starting it, or waiting for it.")
    if not step.requests and log.listing.kind == ConversationKind.IMPORTED:
        _show_reply(step)
        st.caption("The exact request is unknown, as another program sent it.")
        return
    key = f"tabs-{log.id}-{step.at}-{step.within}"
    sent, replied, raw = st.tabs(["What it was sent", "What it replied", "Raw request"], key=key, on_change="rerun")
    if sent.open:
        with sent, st.container(gap="xsmall"):
            _show_request(log, step, key)
    elif replied.open:
        with replied, st.container(gap="xsmall"):
            _show_reply(step)
    else:
        with raw, st.container(gap="xsmall"):
            _show_raw_requests(log, step)


def _show_raw_requests(log: Log, step: ModelCall) -> None:
    for number, request in enumerate(step.requests, 1):
        if len(step.requests) > 1:
            show_label(f"Request {number} of {len(step.requests)}")
        if is_exact(request, rebuild(log, request)):
            named = ", and each picture's name in the place of its data" if request.pictures else ""
            st.caption(f"Exactly what was sent, with line breaks added for reading{named}.")
        else:
            st.warning("This may differ from what was sent: its checksum no longer matches.")
        show_raw(exact_json(readable_body(log, request), indent=2))


def _tokens(step: ModelCall) -> str:
    if step.input_tokens is None or step.output_tokens is None:
        return "tokens unknown"
    cost = literal(spending_of([step]).cost)
    cached = f" ({step.cached_tokens:,} cached)" if step.cached_tokens else ""
    return f"read {counted(step.input_tokens, 'token')}{cached}, wrote {step.output_tokens:,} · {cost}"


def _show_request(log: Log, step: ModelCall, key: str) -> None:
    body = readable_body(log, step.requests[-1])
    instructions, *rest = sent = [_kind_and_text(item) for item in body[history_field(body)]]
    size = estimate_tokens("".join(text for _, text in sent) + str(body.get("tools", "")))
    size += _picture_tokens(log, step)
    show_meter(size + TOKENS_AROUND_A_MESSAGE * len(sent), step.context_tokens)
    if step.was_request_cut:
        st.warning(f"The server read only {counted(step.input_tokens or 0, 'token')} of this, and dropped the rest.")
    if _was_sent_a_summary(log, step):
        rest[:2] = [("Summary", rest[0][1]), ("Acknowledgement", rest[1][1])]
    st.html(message_html(*instructions) + forgotten_html(log.turns[: step.forgotten_turns]))
    pictures = [thumbnails_html(log, pictures_named_in(item), "A picture") for item in body[history_field(body)][1:]]
    shown = latest(list(zip(rest, pictures, strict=True)), f"all-{key}")
    st.html("".join(message_html(*message, pictures=thumbnails) for message, thumbnails in shown))
    if step.unsent_pictures:
        st.caption(f"It wasn't shown {counted(step.unsent_pictures, 'picture')}, only any writing recognised there.")
    if len(step.requests) > 1:
        why = "the provider refused a part of it" if step.host else "the model was asked which tools it needs"
        st.caption(f"In an earlier request, {why}. Raw request has them all.")
    if "reasoning_effort" in step.left_out:
        st.caption("This model doesn't take the effort that was chosen, so none was sent.")
    if tools := body.get("tools"):
        names = ", ".join(tool.get("function", tool)["name"] for tool in tools)
        st.caption(f"It was also sent the descriptions of {counted(len(tools), 'tool')}: {literal(names)}.")


def _picture_tokens(log: Log, step: ModelCall) -> int:
    attachments = (each for turn in log.turns for each in turn.question.attachments)
    tokens = {picture.blob: picture.tokens for each in attachments for picture in each.pictures}
    return sum(tokens.get(digest, 0) for digest in step.requests[-1].pictures)


def _was_sent_a_summary(log: Log, step: ModelCall) -> bool:
    """Say whether the request's first exchange is a summary, as it is under that policy once any turn has left."""
    if not step.forgotten_turns:
        return False
    turn = next(turn for turn in reversed(log.turns) if step in turn.model_calls)
    return log.agent_of(turn).memory.keeps == "summary"


def _kind_and_text(item: dict[str, Any]) -> tuple[str, str]:
    """Describe a message of Chat Completions, or an item of the Responses API."""
    match item.get("type"):
        case "reasoning":
            return "Reasoning", _text_of(item.get("summary")) or "Only the provider can read it."
        case "function_call":
            return "AI", described_call(item)
        case "function_call_output":
            return "Tool", _text_of(item["output"])
    # The built-in model is sent results as a user named "tool".
    kind = KINDS[item.get("name") or item["role"]]
    calls = [described_call(call["function"]) for call in item.get("tool_calls", [])]
    return kind, "\n".join(filter(None, [_text_of(item["content"]), *calls]))


def _text_of(content: str | list[dict[str, Any]] | None) -> str:
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if "text" in block)
    return content or ""


def _show_reply(step: ModelCall) -> None:
    if step.reasoning:
        is_encrypted = any(item.get("type") == "reasoning" for item in step.items)
        show_label("A summary of its reasoning" if is_encrypted else "Its reasoning")
        # OpenAI writes its summaries in Markdown.
        if is_encrypted:
            st.html(f'<div class="tg-quote">{prose_html(step.reasoning)}</div>')
        else:
            show_text(step.reasoning, "tg-quote")
    if step.text:
        show_label("It wrote" if step.status == "ok" else "It had written this much")
        show_text(step.text, "tg-quote")
    if step.refusal:
        show_label("It refused")
        show_text(step.refusal, "tg-quote")
    if step.written_calls:
        show_label("It wrote this as text, which the app read as a call")
        show_text(step.written_calls, "tg-quote")
    for call in step.calls:
        show_label(f"It asked for {call.name}, with")
        st.html(inputs_html(call.arguments))
    if step.calls:
        st.caption("Asking is all that the model does. The app checks the request and runs the tool.")
    if step.text or step.calls:
        with st.expander("The raw message", type="compact"):
            show_raw_message(ai_message(step))
    elif not step.refusal:
        st.caption("No reply arrived.")

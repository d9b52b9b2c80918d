"""The loop between the model and the tools, with the place where the run is."""

from typing import Literal

from components.conversation.state import OpenConversation

Place = Literal["question", "model", "tools", "answer"]

BOXES: dict[Place, tuple[str, str]] = {
    "question": ("You", "ask"),
    "model": ("Model", "decides"),
    "tools": ("App", "runs the tool"),
    "answer": ("Answer", ""),
}


def diagram_html(conversation: OpenConversation) -> str:
    place = _place(conversation)
    boxes = {name: _box(name, is_here=name == place) for name in BOXES}
    now = BOXES[place][0] if place else "stopped"
    description = f"You ask, the model asks for tools, the app runs them and the model answers. Now: {now}."
    return (
        f'<div class="tg-loop" role="img" aria-label="{description}">'
        f"{boxes['question']}<i>→</i>{boxes['model']}<i>→</i>{boxes['answer']}"
        f'<span class="tg-loop-arrows"><span>request ↓</span><span>↑ result</span></span>{boxes["tools"]}</div>'
    )


def _place(conversation: OpenConversation) -> Place | None:
    if not conversation.turns:
        return "question"
    turn = conversation.turns[-1]
    if turn.status == "done":
        return "answer"
    if not (conversation.is_running or turn.status == "waiting"):
        return None
    return "tools" if turn.unresolved_calls else "model"


def _box(place: Place, is_here: bool) -> str:
    name, action = BOXES[place]
    return f'<span class="tg-box tg-at-{place}{" tg-here" if is_here else ""}"><b>{name}</b> {action}</span>'

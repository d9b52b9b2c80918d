"""Making a demo: its name, its runs in order with a line for each, and the runs that can be added."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from components.review.addresses import go_to
from components.review.replays import show_download
from components.review.runs import UNFINISHED, moment, read_briefs
from components.runtime.services import store
from components.widgets.clicks import badge_html, button_html, icon_html, when_pressed
from components.widgets.problems import Problems, attempt, attempting, show_refusal
from components.widgets.safe_text import escaped
from toolglass.publishing.demos import MAX_LINE_CHARACTERS, MAX_NAME_CHARACTERS, Demo, DemoRun, Demos
from toolglass.review.index import Brief, run_id
from toolglass.review.recorded import recordings
from toolglass.review.story import title_of
from toolglass.storage.remarks import VERDICTS

MAX_OFFERED = 30


class Offer(NamedTuple):
    """A run that can be added."""

    run: str
    question: str
    about: str
    warnings: list[str]


def show_demo_editor(page: Problems, demos: Demos, demo: Demo) -> None:
    def on(action: str, change: Callable[[Demos, str], None]) -> None:
        when_pressed(action, lambda run: attempt(page, lambda: change(Demos(store()), run)))

    on("demo-add", lambda own, run: own.add(demo.id, run))
    on("demo-remove", lambda own, run: own.remove(demo.id, run))
    on("demo-earlier", lambda own, run: own.move(demo.id, run, -1))
    on("demo-later", lambda own, run: own.move(demo.id, run, 1))
    _show_actions(page, demo, is_playable=any(map(demos.open, demo.runs)))
    with st.container():
        show_refusal(page)
    chosen, offered = st.columns([3, 2], gap="large")
    with chosen, st.container(key="demo-runs"):
        st.subheader("Your demo", anchor=False)
        # A key that starts with "name-" takes the keyboard's focus. See focus.js.
        key = f"name-demo-{demo.id}"
        st.text_input(
            "Name",
            demo.name,
            key=key,
            max_chars=MAX_NAME_CHARACTERS,
            placeholder="What the audience sees first",
            on_change=attempting(page, lambda: Demos(store()).rename(demo.id, st.session_state[key])),
        )
        for number, run in enumerate(demo.runs, 1):
            with st.container(border=True, gap="xsmall", key=f"demo-run-{run.id}"):
                st.html(_run_html(demos, run, number, len(demo.runs)))
                _show_line(page, demo, run, number)
        if demo.runs:
            st.caption("Changes are saved as you make them.")
        else:
            st.info("Choose the first run under **Add a run**. You can then give it a caption, and press **Play**.")
        if not demo.is_blank:
            _show_deleting(page, demo)
    with offered, st.container(gap="xsmall", key="demo-offers"):
        _show_offers(demo)


def _show_actions(page: Problems, demo: Demo, *, is_playable: bool) -> None:
    # A download waits for this answer, so that it has a line that was just typed. See downloads.js.
    when_pressed("download", lambda request: st.session_state.update(demo_download=request))
    request, is_saved = escaped(st.session_state.get("demo_download", "")), "no" if page.problem else "yes"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("All demos", icon=":material/arrow_back:", type="tertiary", on_click=go_to)
        st.html(f'<span data-request="{request}" data-saved="{is_saved}"></span>')
        with st.container(key="downloads-demo", width="content"):
            show_download(demo, is_playable=is_playable)
        st.button(
            "Play",
            icon=":material/play_arrow:",
            type="primary",
            disabled=not is_playable,
            on_click=go_to,
            kwargs={"demo": demo.id},
        )


def _show_deleting(page: Problems, demo: Demo) -> None:
    def delete() -> None:
        Demos(store()).delete(demo.id)
        go_to()

    with st.expander("Delete this demo", icon=":material/delete:", type="compact"):
        st.caption("Its captions are deleted for good. Its runs stay.")
        st.button("Delete for good", "once-delete-demo", on_click=attempting(page, delete))


def _run_html(demos: Demos, run: DemoRun, number: int, count: int) -> str:
    opened = demos.open(run)
    gone = '<span class="tg-flag">This run was deleted, and is left out of the demo.</span>'
    title = f"<bdi>{escaped(title_of(opened[1]))}</bdi>" if opened else gone
    buttons = [("demo-earlier", "arrow_upward", "Move up")] if number > 1 else []
    buttons += [("demo-later", "arrow_downward", "Move down")] if number < count else []
    buttons.append(("demo-remove", "close", "Remove"))
    controls = "".join(
        button_html(f'<span role="img" title="{name}" aria-label="{name}">{icon_html(icon)}</span>', action, run.id)
        for action, icon, name in buttons
    )
    return f'<div class="tg-demo-run"><b>{number}. {title}</b>{controls}</div>'


def _show_line(page: Problems, demo: Demo, run: DemoRun, number: int) -> None:
    key = f"demo-line-{demo.id}-{run.id}"
    st.text_input(
        f"Caption for run {number}",
        run.line,
        key=key,
        max_chars=MAX_LINE_CHARACTERS,
        placeholder="A caption, shown above this run",
        label_visibility="collapsed",
        on_change=attempting(page, lambda: Demos(store()).set_line(demo.id, run.id, st.session_state[key])),
    )


def _show_offers(demo: Demo) -> None:
    search = st.text_input("Add a run", key="demo-search", placeholder="Search", icon=":material/search:", live=True)
    chosen, words = {each.id for each in demo.runs}, search.casefold().split()
    # Until there is a search, only the latest runs are read.
    briefs = read_briefs(None if words else len(chosen) + MAX_OFFERED + 1)
    offers = [
        each
        for each in _offers(briefs)
        if each.run not in chosen and all(word in f"{each.question} {each.about}".casefold() for word in words)
    ]
    st.html(f"<div>{''.join(map(_offer_html, offers[:MAX_OFFERED]))}</div>")
    if len(offers) > MAX_OFFERED:
        st.caption("There are more. Search to find them.")
    elif not offers:
        st.caption("No other run matches your search." if words else "Every run is in this demo.")


def _offers(briefs: list[Brief]) -> list[Offer]:
    """List the visitor's runs, newest first, and then those of the recordings."""
    own = [
        Offer(
            run_id(each.conversation, each.seq),
            each.question,
            " · ".join([each.agent, f"{moment(each):%d %b, %H:%M}", *each.labels]),
            [
                *([] if each.status == "done" else [UNFINISHED[each.status]]),
                *([each.check_summary] if each.to_check else []),
                *([VERDICTS["wrong"]] if each.verdict == "wrong" else []),
            ],
        )
        for each in briefs
    ]
    return own + [
        Offer(run_id(name, turn.seq), title_of(turn), f"Recording: {log.listing.title}", [])
        for name, log in recordings(store()).items()
        for turn in log.turns
    ]


def _offer_html(offer: Offer) -> str:
    badges = "".join(badge_html(each, "orange") for each in offer.warnings)
    text = f'<bdi>{escaped(offer.question)}</bdi> <div class="tg-note">{escaped(offer.about)}{badges}</div>'
    return button_html(f"{icon_html('add')}<div>{text}</div>", "demo-add", offer.run, "tg-row")

"""The page of one run: its steps, its answer check, and its comments and verdicts."""

import streamlit as st

from components.conversation.timeline import STATUSES
from components.guests.make_test import show_make_test
from components.guests.waiting import show_waiting_call
from components.inspector.panel import show_entry
from components.review.addresses import go_to
from components.review.importing import show_import_outcome
from components.review.opinion import show_opinion_controls
from components.review.share import show_sharing
from components.widgets.demos import warn_of_demos
from components.widgets.problems import Problems, attempt, attempting, show_refusal
from components.widgets.safe_text import literal
from toolglass.conversation.timeline import STATUS_WORDS
from toolglass.publishing.shares import MAX_COMMENT_CHARACTERS, add_remark
from toolglass.review.index import run_id
from toolglass.review.rendering import part
from toolglass.review.story import Scene, Story
from toolglass.storage.remarks import VERDICTS, Remark, Remarks, with_latest_verdicts
from toolglass.testing.sets import QuestionSets
from toolglass.text import counted, shorten


def show_run(page: Problems, story: Story) -> None:
    remarks = with_latest_verdicts(Remarks(story.log.store).about(story.log.id, story.turn.seq))
    with st.container(horizontal=True, vertical_alignment="center", key="run-heading"):
        st.button("All runs", icon=":material/arrow_back:", type="tertiary", on_click=go_to)
        st.space("stretch")
        _show_links(story)
        show_sharing(story)
    with st.container():
        show_import_outcome()
        show_refusal(page)
        if story.is_a_guests and story.turn.status == "waiting":
            show_waiting_call(story.log.id)
    summary, steps = st.columns(2, gap="large")
    with summary, st.container(gap="small"):
        st.html(part("exchange", story))
        is_retryable = story.turn.status == "failed" and story.turn is story.log.turns[-1]
        if is_retryable and not (story.is_imported or story.is_a_guests):
            show_conversation_link(story, "Open the conversation to try again")
        show_opinion_controls(page, story)
        with st.container(gap="xsmall"):
            _show_verdict(page, story, remarks)
        st.html(part("facts", story))
    with steps, st.container(gap="xsmall", key=f"judging-{run_id(story.log.id, story.turn.seq)}"):
        st.subheader("The steps", anchor=False)
        st.html(part("waterfall", story))
        for scene in story.scenes:
            _show_scene(page, story, scene, [each for each in remarks if each.step == scene.entry.key])


def _show_links(story: Story) -> None:
    log, name = story.log, run_id(story.log.id, story.turn.seq)
    with st.popover("More", type="tertiary"):
        st.page_link(
            "pages/replay.py",
            label="Replay the conversation",
            icon=":material/play_circle:",
            query_params={"c": log.id},
        )
        st.button(
            "Compare with another run", icon=":material/compare:", type="tertiary", on_click=_compare, args=(name,)
        )
        st.link_button(
            "Export as JSON, with comments and earlier questions",
            f"downloads/runs/{log.id}/{story.turn.seq}.json",
            icon=":material/download:",
            type="tertiary",
        )
        if story.is_imported:
            with st.expander("Delete this import", icon=":material/delete:", type="compact"):
                st.caption(f"Its {counted(len(log.turns), 'run')}, comments and links are deleted for good.")
                warn_of_demos(log.id)
                st.button("Delete for good", "once-delete-import", on_click=_delete_import, args=(story,))
        elif not story.is_a_guests:
            show_conversation_link(story, "Open the conversation")


def show_conversation_link(story: Story, label: str) -> None:
    log = story.log
    st.page_link(f"pages/{log.listing.kind}.py", label=label, icon=":material/forum:", query_params={"c": log.id})


def _show_scene(page: Problems, story: Story, scene: Scene, remarks: list[Remark]) -> None:
    labels = [*scene.labels, counted(len(remarks), "comment")] if remarks else scene.labels
    colours = {STATUS_WORDS[scene.entry.status]: STATUSES[scene.entry.status][0]}
    title = " ".join(
        [
            f"{scene.number}\\. {literal(shorten(scene.entry.sentence, 140))}",
            *(f":{colours.get(each, 'gray')}-badge[{each}]" for each in labels),
        ]
    )
    with st.expander(title, key=f"scene-{scene.entry.key}", on_change="rerun"), st.container(gap="xsmall"):
        # Any other run has the inspector beside its conversation.
        if story.is_imported and st.toggle("Show in the inspector", key=f"inspect-{story.log.id}-{scene.entry.key}"):
            show_entry(story.log, scene.entry)
        else:
            st.html(f"<div>{part('body', scene, story)}</div>")
        _show_comment_box(page, story, scene.entry.key, f"Comment on step {scene.number}")
        _show_remarks(story, remarks, "step")


def _show_verdict(page: Problems, story: Story, remarks: list[Remark]) -> None:
    own = [each for each in remarks if each.verdict and each.name is None]

    def judge() -> None:
        if (verdict := st.session_state.verdict) and not (own and own[-1].verdict == verdict):
            add_remark(story, Remark("", verdict))
            clear()

    def clear() -> None:
        Remarks(story.log.store).delete(story.log.id, *(each.id for each in own))

    st.subheader("Your verdict", anchor=False)
    st.session_state.verdict = own[-1].verdict if own else None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Your verdict",
            list(VERDICTS),
            format_func=VERDICTS.__getitem__,
            key="verdict",
            required=True,
            label_visibility="collapsed",
            on_change=attempting(page, judge),
        )
        if own:
            st.button("Clear", "once-clear-verdict", type="tertiary", on_click=clear)
        if story.is_a_guests:
            show_make_test(page, story.log, story.turn, QuestionSets(story.log.store).of_agent(story.definition.name))
        elif own and own[-1].verdict == "wrong":
            saved = {"save": run_id(story.log.id, story.turn.seq)}
            st.page_link("pages/tests.py", label="Save as a test", icon=":material/checklist:", query_params=saved)
    _show_comment_box(page, story, None, "Comment on the whole run")
    _show_remarks(
        story, [each for each in remarks if each not in own and (each.step is None or each.name is not None)], "run"
    )


def _show_remarks(story: Story, remarks: list[Remark], place: str) -> None:
    for remark in remarks:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.html(part("remarks", [remark], story, "You"))
            st.button(
                "Delete",
                f"once-{place}-{remark.id}",
                type="tertiary",
                on_click=Remarks(story.log.store).delete,
                args=(story.log.id, remark.id),
            )


def _show_comment_box(page: Problems, story: Story, step: str | None, label: str) -> None:
    key = f"comment-{story.log.id}-{story.turn.seq}-{step}"

    def add() -> None:
        if attempt(page, lambda: add_remark(story, Remark(st.session_state[key], step=step))):
            st.session_state[key] = ""

    with st.form(f"form-{key}", border=False), st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.text_input(label, key=key, placeholder=label, max_chars=MAX_COMMENT_CHARACTERS, label_visibility="collapsed")
        st.form_submit_button("Add", key=f"once-add-{key}", on_click=add)


def _compare(name: str) -> None:
    st.session_state.update({"review-view": "Compare", "first-run": name})
    go_to()


def _delete_import(story: Story) -> None:
    story.log.store.delete(story.log.id)
    go_to()

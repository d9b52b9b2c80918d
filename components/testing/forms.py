"""Testing a form against its confirmed records, with a score for each field."""

import streamlit as st

from components.extract.forecast import forecast
from components.runtime.services import engine, store
from components.testing.result import show_steps
from components.testing.rows import row_html, show_more_button
from components.testing.running import show_until
from components.testing.state import TestsPageState
from components.widgets.clicks import when_pressed
from components.widgets.frame import show_problem
from components.widgets.key_request import show_key_request
from components.widgets.problems import attempting, show_refusal
from components.widgets.safe_text import escaped, literal, show_table
from toolglass.conversation.log import Log
from toolglass.extraction.batch import Batch
from toolglass.extraction.estimate import Estimator
from toolglass.extraction.form import Form
from toolglass.fields.values import written
from toolglass.refusal import Refusal
from toolglass.storage.kinds import ConversationKind
from toolglass.testing.chance import how_sure
from toolglass.testing.form_tests import NONE_CONFIRMED, can_be_marked, confirmed_records, field_scores, start_form_test
from toolglass.testing.scoring import runs_of
from toolglass.text import counted

FORM = "form:"


def show_form_tests(state: TestsPageState, form_id: str, form: Form) -> None:
    show_key_request(state, engine().models.choice(store()), is_tested=True)
    show_refusal(state)
    runs = [Batch(store(), each) for each in runs_of(store(), form_id, ConversationKind.FORM_TEST)[:2]]
    if runs and runs[0].counts["queued"]:
        _show_progress(state, runs[0])
        return
    _show_start(state, form_id, form)
    if runs:
        _show_unfinished(state, runs[0])
        _show_scores(state, *runs)


def _show_start(state: TestsPageState, form_id: str, form: Form) -> None:
    if not (confirmed := confirmed_records(store(), form)):
        st.write(NONE_CONFIRMED)
        st.page_link("pages/extract.py", label="Go to Extract", icon=":material/arrow_forward:")
        return
    try:
        model = engine().models.model(store())
        estimate = Estimator(store(), model, form).estimate([each.record.origin.tokens for each in confirmed])
        words = f"{model.name} · {forecast(estimate)}"
    except Refusal as refusal:
        words = str(refusal)
    with st.container(horizontal=True, vertical_alignment="center"):
        start = attempting(state, lambda: start_form_test(engine().jobs, store(), form_id, form))
        label = f"Test on {counted(len(confirmed), 'confirmed record')}"
        st.button(label, "once-test-form", type="primary", icon=":material/play_arrow:", on_click=start)
        st.caption(literal(words))


def _show_progress(state: TestsPageState, batch: Batch) -> None:
    def has_ended(_: float) -> bool:
        batch.refresh()
        queued, count = batch.counts["queued"], len(batch.records)
        st.progress(1 - queued / count, f"{count - queued:,} of {counted(count, 'record')}. You can close this tab.")
        return not queued

    show_until(state, has_ended, lambda: engine().batches.stop(batch))


def _show_unfinished(state: TestsPageState, batch: Batch) -> None:
    def go_on() -> None:
        engine().batches.go_on(batch, "failed")
        engine().batches.go_on(batch, "waiting")

    if left := batch.counts["waiting"] + batch.counts["failed"]:
        errors = (record.error for record in batch.records.values() if record.error)
        show_problem(f"Not counted: {counted(left, 'record')}. {batch.problem or next(errors, 'It was stopped.')}")
        st.button(f"Do the other {left:,}", icon=":material/play_arrow:", on_click=attempting(state, go_on))


def _show_scores(state: TestsPageState, batch: Batch, before: Batch | None = None) -> None:
    def open_record(value: str) -> None:
        state.opened, state.step = int(value) if value.isdecimal() else None, None

    if not (scores := field_scores(batch)):
        return
    done, earlier = batch.counts["done"], {each.field.name: each for each in field_scores(before)} if before else {}
    right = done - len({record.number for score in scores for record in score.wrong})
    listed, beside = st.columns([11, 9], gap="medium")
    with listed:
        st.subheader(f"{right:,} of {counted(done, 'record')} right in every field", anchor=False)
        st.write(f"{how_sure(right, done, 'record')} Marked by code.")
        rows = [[score.field.label, f"{score.right:,} of {score.marked:,}"] for score in scores]
        for row, score in zip(rows, scores, strict=True) if earlier else ():
            row.append(f"{old.right:,} of {old.marked:,}" if (old := earlier.get(score.field.name)) else "")
        show_table(["Field", "Right", *(["The run before"] if earlier else [])], rows)
        if unmarked := [field.label for field in batch.form.fields if not can_be_marked(field)]:
            st.caption(literal(f"Not marked, as many wordings could be right: {', '.join(unmarked)}."))
        html = ""
        for score in (each for each in scores if each.wrong):
            field = score.field
            html += f'<h3 class="tg-group">{escaped(field.label)} ({len(score.wrong):,} wrong)</h3>'
            for record in score.wrong[: state.listed]:
                given, wanted = record.outcome.findings[field.name].value, record.values[field.name]
                note = f"It gave “{written(field, given)}”, and you confirmed “{written(field, wanted)}”."
                html += row_html(
                    record.origin.source, note, "open-record", record.number, record.number == state.opened
                )
        st.html(f"<div>{html}</div>")
        show_more_button(state, len(scores[0].wrong))
    when_pressed("open-record", open_record)
    if (opened := batch.records.get(state.opened or 0)) and (log := Log.open(store(), opened.log or "")):
        with beside, st.container(border=True, gap="xsmall", key="tests-beside-open"):
            show_steps(state, log)

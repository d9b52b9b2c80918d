"""Importing files of saved runs."""

from collections import defaultdict

import streamlit as st
from sqlalchemy.exc import SQLAlchemyError

from components.review.addresses import go_to
from components.runtime.services import store
from components.widgets.frame import plain_cause
from components.widgets.problems import Problems
from components.widgets.safe_text import literal
from toolglass.refusal import Refusal
from toolglass.review.importers.files import FORMATS_READ, MAX_MEGABYTES, Import, UnknownFormat, import_file
from toolglass.review.index import run_id
from toolglass.text import counted, shorten

MAX_FILES = 100


def show_import(page: Problems) -> None:
    # A new key closes the box and empties it.
    key = f"run-files-{st.session_state.get('imports', 0)}"
    with st.popover("Import runs", key=f"open-{key}"):
        st.file_uploader(
            "Runs that Toolglass or another program saved",
            key=key,
            accept_multiple_files=True,
            max_upload_size=MAX_MEGABYTES,
            on_change=_import,
            args=(page, key),
        )
        st.caption(FORMATS_READ, width=380)


def show_import_outcome() -> None:
    if outcome := st.session_state.pop("import-outcome", None):
        st.info(literal(outcome), icon=":material/info:")


def _import(page: Problems, key: str) -> None:
    files = st.session_state[key] or []
    st.session_state.imports = st.session_state.get("imports", 0) + 1
    if len(files) > MAX_FILES:
        page.problem = f"You can import {MAX_FILES} files at once, and these are {len(files):,}."
        return
    imports: list[Import] = []
    refused: dict[str, list[str]] = defaultdict(list)
    advice = ""
    for file in files:
        try:
            imports += import_file(store(), file.getvalue())
        except UnknownFormat as unknown:
            refused[unknown.cause].append(shorten(file.name, 60))
            advice = FORMATS_READ
        except (Refusal, SQLAlchemyError) as error:
            refused[plain_cause(error)].append(shorten(file.name, 60))
    causes = [f"{', '.join(names)}: {cause}" for cause, names in refused.items()]
    page.problem = " ".join([*causes, advice]).strip() or None
    is_one = len(imports) == 1 and not refused
    if is_one:
        go_to(run=run_id(imports[0].log.id, _last_answered(imports[0])))
    if not (is_one and imports[0].is_new):
        st.session_state["import-outcome"] = _outcome(imports)


def _last_answered(imported: Import) -> int:
    turns = imported.log.turns
    return next((turn for turn in reversed(turns) if turn.answer), turns[-1]).seq


def _outcome(imports: list[Import]) -> str:
    new = sum(len(each.log.turns) for each in imports if each.is_new)
    known = sum(len(each.log.turns) for each in imports if not each.is_new)
    sentences = [f"Imported {counted(new, 'run')}."] if new else []
    if known:
        sentences.append(f"{counted(known, 'run')} had been imported already.")
    return " ".join(sentences)

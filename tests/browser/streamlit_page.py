"""A Streamlit app with one of each thing whose undocumented behaviour Toolglass relies on."""

import asyncio
import time
import weakref
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from components.runtime import streamlit_patches
from components.widgets.safe_text import literal

TEXT = "$1 and $2 :smile: :material/home: :red[x] a -> b <- c -- d >= e ~= f ![](x.png) **g** `h` i@j.com www.k.com"


class Upload:
    pass


def main():
    if "upload" not in st.session_state:
        st.session_state.upload = Upload()
        weakref.finalize(st.session_state.upload, Path("forgotten").touch)
    with st.container(key="text"):
        st.markdown(literal(TEXT))
    st.columns(2)[0].empty()
    st.radio("Radio", ["One", "Two"])
    st.checkbox("Checkbox")
    st.segmented_control("Segments", ["One", "Two"], default="One")
    st.expander("Expander").write("Inside")
    st.popover("Menu").write("Inside")
    st.file_uploader("Files", accept_multiple_files=True)
    if st.button("Interrupt", type="primary"):
        st.write("Interrupted")
        return
    while True:
        time.sleep(0.02)
        st.session_state.get("anything")


@asynccontextmanager
async def lifespan(_app):
    streamlit_patches.SWEEP_SECONDS = 0.1
    sweeping = asyncio.create_task(streamlit_patches.keep_sweeping())
    yield
    sweeping.cancel()


streamlit_patches.patch_streamlit()
app = st.App(main, lifespan=lifespan)

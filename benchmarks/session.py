"""A real Streamlit session without a browser: it speaks the protocol that the page does, timers included."""

import asyncio
import secrets
from collections.abc import Callable

import httpx2
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

FINISHED = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)
XSRF_COOKIE = "_streamlit_xsrf"


class Session:
    def __init__(self) -> None:
        self.markup: list[str] = []
        self.errors: list[str] = []
        self.progress = ""
        self._buttons: dict[str, str] = {}
        self._box = self._page = self._query = ""
        self._timers: list[asyncio.Task] = []
        self._stop_button: list[int] | None = None

    async def open(self, url: str, cookies: str, page: str = "", query: str = "") -> None:
        self._query = query
        self._url, self._cookies, self._page_name, self._id = url, cookies, page, ""
        address = f"{url.replace('http', 'ws')}/_stcore/stream"
        self.socket = await connect(
            address,
            additional_headers={"Cookie": cookies},
            proxy=None,
            open_timeout=120,
            ping_interval=None,
            compression=None,
            max_size=None,
        )
        await self._send()
        await self.until(self._is_idle)

    async def ask(self, question: str, answer: str, file: tuple[str, bytes] | None = None, seconds: float = 60) -> None:
        """Send a question, and wait until the page shows the answer and is idle."""

        def is_answered() -> bool:
            return self._is_idle() and bool(self.errors or any(answer in each for each in self.markup))

        await self.send_question(question, file)
        await asyncio.wait_for(self.until(is_answered), seconds)

    async def send_question(self, question: str, file: tuple[str, bytes] | None = None) -> None:
        box = WidgetState(id=self._box)
        box.chat_input_value.data = question
        if file:
            files = box.chat_input_value.file_uploader_state.uploaded_file_info
            files.add(file_id=await self._upload(*file), name=file[0], size=len(file[1]))
        await self._send(box)

    async def press(self, label: str) -> None:
        await self._send(WidgetState(id=self._buttons[label], trigger_value=True))
        await self.until(self._is_idle)

    def _is_idle(self) -> bool:
        return not self._stop_button

    async def _upload(self, name: str, data: bytes) -> str:
        file_id = secrets.token_hex(8)
        async with httpx2.AsyncClient(base_url=self._url, trust_env=False, verify=False, timeout=60) as client:
            token = (await client.get("/_stcore/health", headers={"Cookie": self._cookies})).cookies[XSRF_COOKIE]
            headers = {"Cookie": f"{self._cookies}; {XSRF_COOKIE}={token}", "X-Xsrftoken": token}
            address = f"/_stcore/upload_file/{self._id}/{file_id}"
            (await client.put(address, files={"file": (name, data)}, headers=headers)).raise_for_status()
        return file_id

    async def _send(self, widget: WidgetState | None = None, fragment: str = "") -> None:
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_script_hash, state.page_name = self._query, self._page, self._page_name
        state.fragment_id, state.is_auto_rerun = fragment, bool(fragment)
        if widget:
            state.widget_states.widgets.append(widget)
        await self.socket.send(message.SerializeToString())

    async def _repeat(self, fragment: str, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            await self._send(fragment=fragment)

    async def until(self, condition: Callable[[], bool]) -> None:
        """Follow the page until the condition holds at the end of a script or a fragment."""
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            match message.WhichOneof("type"):
                case "new_session" if not message.metadata.run.fragment_ids:
                    self._page, self.markup, self._stop_button = message.new_session.page_script_hash, [], None
                    self._id = message.new_session.initialize.session_id or self._id
                    self._stop_timers()
                case "auto_rerun":
                    self._timers.append(
                        asyncio.create_task(self._repeat(message.auto_rerun.fragment_id, message.auto_rerun.interval))
                    )
                case "stop_auto_rerun":
                    self._stop_timers()
                case "page_info_changed":
                    self._query = message.page_info_changed.query_string
                case "delta":
                    self._take(message.delta.new_element, list(message.metadata.delta_path))
                case "script_finished" if message.script_finished in FINISHED and condition():
                    return

    def _stop_timers(self) -> None:
        while self._timers:
            self._timers.pop().cancel()

    def _take(self, element, place: list[int]) -> None:
        if place == self._stop_button:
            self._stop_button = None
        match element.WhichOneof("type"):
            case "chat_input":
                self._box = element.chat_input.id
            case "button":
                self._buttons[element.button.label] = element.button.id
                if element.button.label == "Stop":
                    self._stop_button = place
            case "progress":
                self.progress = element.progress.text
            case "html":
                self.markup.append(element.html.body)
                if 'role="alert"' in element.html.body:
                    self.errors.append(element.html.body)
            case "exception" | "alert":
                self.errors.append(str(element))

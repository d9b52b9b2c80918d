"""A real Streamlit session without a browser: it speaks the protocol that the page does, timers included."""

import asyncio

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

FINISHED = ForwardMsg.FINISHED_SUCCESSFULLY


class Session:
    def __init__(self) -> None:
        self.markup: list[str] = []
        self.errors: list[str] = []
        self._box = self._page = self._query = ""
        self._timers: list[asyncio.Task] = []
        self._stop_button: list[int] | None = None

    async def open(self, url: str, cookies: str) -> None:
        address = f"{url.replace('http', 'ws')}/_stcore/stream"
        self.socket = await connect(
            address,
            additional_headers={"Cookie": cookies},
            proxy=None,
            open_timeout=120,
            ping_interval=None,
            compression=None,
        )
        await self._send()
        await self._until_drawn("")

    async def ask(self, question: str, answer: str) -> None:
        """Send a question, and wait until the page shows the answer and is idle."""
        await self._send(question=question)
        await asyncio.wait_for(self._until_drawn(answer), 60)

    async def _send(self, question: str = "", fragment: str = "") -> None:
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_script_hash = self._query, self._page
        state.fragment_id, state.is_auto_rerun = fragment, bool(fragment)
        if question:
            state.widget_states.widgets.add(id=self._box).chat_input_value.data = question
        await self.socket.send(message.SerializeToString())

    async def _repeat(self, fragment: str, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            await self._send(fragment=fragment)

    async def _until_drawn(self, words: str) -> None:
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            match message.WhichOneof("type"):
                case "new_session" if not message.metadata.run.fragment_ids:
                    self._page, self.markup, self._stop_button = message.new_session.page_script_hash, [], None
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
                case "script_finished" if message.script_finished == FINISHED and not self._stop_button:
                    if self.errors or any(words in each for each in self.markup):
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
            case "button" if element.button.label == "Stop":
                self._stop_button = place
            case "html":
                self.markup.append(element.html.body)
                if 'role="alert"' in element.html.body:
                    self.errors.append(element.html.body)
            case "exception" | "alert":
                self.errors.append(str(element))

"""Reading a text aloud: with OpenAI's Realtime API, or with the Speech API that other providers keep."""

import asyncio
import base64
import io
import json
import wave
from typing import Annotated, Any

import httpx2
from pydantic import Field

from toolglass.refusal import Refusal
from toolglass.text import shorten
from toolglass.tools.caller import Connection, caller
from toolglass.tools.function import tool
from toolglass.tools.tool import Tool
from toolglass.tools.web import NotServed, Service, ServiceResponse

SECONDS, MEGABYTES, COUNTS_AS_TOKENS = 80, 3.6, 5_000
VOICE, SAMPLES_A_SECOND = "alloy", 24_000
READ_ALOUD = "Read the user's text aloud, word for word. Add nothing, and don't answer it."


@tool
async def generate_speech(
    text: Annotated[str, Field(description="The words to say", min_length=1, max_length=800)],
) -> tuple[str, dict[str, Any]]:
    """Read a short text aloud, as a recording that the user can play."""
    model = caller().services.settings.speech_model
    with caller().connected_provider(COUNTS_AS_TOKENS) as provider:
        service = Service("speech", "The provider", provider.address, SECONDS, MEGABYTES, provider.is_chosen)
        if "realtime" in model:
            sound, kind = await _speak_in_realtime(service, provider, model, text), "audio/wav"
        else:
            body = {"model": model, "input": text, "voice": VOICE, "response_format": "mp3"}
            answer = await caller().web.request(service, "/audio/speech", "POST", json=body, headers=provider.headers)
            is_sound = answer.checked().headers.get("content-type", "").startswith(("audio/", "application/octet"))
            sound, kind = answer.body if is_sound else b"", "audio/mpeg"
    if not sound:
        raise Refusal("The provider sent no sound.")
    recording = {"type": "audio", "mime_type": kind, "base64": base64.b64encode(sound).decode()}
    return "The recording is made, and the user can play it.", recording


async def _speak_in_realtime(service: Service, provider: Connection, model: str, text: str) -> bytes:
    from websockets.asyncio.client import connect
    from websockets.exceptions import InvalidStatus, WebSocketException

    web = caller().web
    web.admit(service)
    url = httpx2.URL(f"ws{provider.address.removeprefix('http')}/realtime", params={"model": model})
    response = {
        "conversation": "none",
        "instructions": READ_ALOUD,
        "output_modalities": ["audio"],
        "audio": {"output": {"format": {"type": "audio/pcm", "rate": SAMPLES_A_SECOND}, "voice": VOICE}},
        "input": [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}],
    }
    pinned_host: dict[str, Any] = {}
    if provider.is_chosen:
        pinned_host = {"host": (await web.guard.numbers_for(httpx2.URL(provider.address)))[0], "proxy": None}
    connecting = connect(str(url), additional_headers=provider.headers, close_timeout=1, **pinned_host)
    # A redirect would take the key with it.
    connecting.process_redirect = lambda error: error  # type: ignore[method-assign, assignment]
    try:
        async with asyncio.timeout(SECONDS * web.patience), connecting as socket:
            await socket.send(json.dumps({"type": "response.create", "response": response}))
            return _as_wav(await _samples(socket))
    except InvalidStatus as error:
        if error.response.status_code in (401, 429):
            ServiceResponse(service, error.response.status_code, httpx2.Headers(), b"").checked()
        raise NotServed(f"The provider doesn't offer “{model}”. TOOLGLASS_SPEECH_MODEL names another.") from None
    except TimeoutError:
        raise Refusal(f"The provider didn't answer within {SECONDS * web.patience:g} seconds.") from None
    except (OSError, WebSocketException, ValueError, KeyError, TypeError):
        raise Refusal("The provider can't be reached, or its reply broke off.") from None


async def _samples(socket: Any) -> bytes:
    samples = bytearray()
    while (event := json.loads(await socket.recv()))["type"] not in ("response.done", "error"):
        if event["type"] == "response.output_audio.delta":
            samples += base64.b64decode(event["delta"])
        if len(samples) > MEGABYTES * 1e6:
            raise Refusal(f"The recording is over the limit of {MEGABYTES:g} MB. Give a shorter text.")
    if event["type"] == "error" or event["response"]["status"] != "completed":
        kind = NotServed if event["type"] == "error" and not samples else Refusal
        raise kind("The provider refused the request, or didn't finish the recording.")
    return bytes(samples)


def _as_wav(samples: bytes) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as recording:
        recording.setparams((1, 2, SAMPLES_A_SECOND, 0, "NONE", ""))
        recording.writeframes(samples)
    return samples and file.getvalue()


SPEECH = Tool(
    generate_speech,
    "Read aloud",
    lambda given, _, __: f"Read aloud: “{shorten(given['text'], 80)}”",
    toolkit="Pictures and speech",
    sends_to="the provider of your model",
    sends_to_the_model=True,
    service_note="It charges for this.",
    needs="provider",
    timeout_seconds=SECONDS + 10,
)

"""Finding how much an Ollama model can read. Ollama drops whatever doesn't fit, and reports no error."""

import json
import re
from contextlib import suppress
from typing import Any

from toolglass.models.client import MALFORMED, fetch
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import Unreachable
from toolglass.models.quirks import Quirks
from toolglass.models.reply import Reply, token_count
from toolglass.refusal import Refusal

ASKING_SECONDS = 3
# What Ollama gave every model in the versions that don't report a size.
OLD_DEFAULT_CONTEXT = 4096
HOW_TO_ENLARGE = "Raise the context length in Ollama's settings, then test the connection in Settings."
# Common tokenizers give each of these at least one token: two Chinese, Japanese or Korean characters, a word, or
# three digits.
AT_LEAST_A_TOKEN = re.compile(r"[\u3040-\ud7af]{1,2}|[^\W\d_]{1,15}|\d{1,3}")
SMALLEST_CONTEXT = 1000


async def learn_context(endpoint: Endpoint, quirks: Quirks) -> None:
    """Ask the server whether it is Ollama, and with what context it runs the model.

    The size on the model's card is only the most that it could have. The real one depends on the computer and on
    Ollama's settings, and is known once the model is loaded.
    """
    try:
        loaded = await _find_loaded(endpoint)
    except (Refusal, *MALFORMED) as error:
        # A server that isn't running yet is asked again next time.
        if quirks.is_ollama is None and not isinstance(error, Unreachable):
            quirks.is_ollama = False
        return
    quirks.is_ollama, stated = True, None
    with suppress(Refusal, *MALFORMED):
        if loaded is None:
            # A request without a prompt only loads the model, which the question would have had to wait for anyway.
            await _ask(endpoint, "generate", {"model": endpoint.model, "stream": False}, endpoint.silence_seconds)
            loaded = await _find_loaded(endpoint)
    reported = token_count((loaded or {}).get("context_length"))
    with suppress(Refusal, *MALFORMED):
        if quirks.reasons is None or not reported:
            card = await _ask(endpoint, "show", {"model": endpoint.model})
            quirks.reasons = quirks.reasons or "thinking" in card.get("capabilities", ())
            found = re.search(r"^num_ctx\s+(\d{1,9})", card.get("parameters", ""), re.MULTILINE)
            stated = int(found[1]) if found else None
    quirks.context_tokens = reported or stated or (OLD_DEFAULT_CONTEXT if loaded else None)


def was_cut(sent: str, reply: Reply, quirks: Quirks) -> bool:
    """Say whether the server's count of tokens shows that it read only a part of the text that it was sent."""
    read = reply.input_tokens
    if not read:
        return False
    if quirks.context_tokens and read >= quirks.context_tokens - 1:
        return True
    # Ollama drops whole messages, so little may be left. From other servers, so low a count is just a wrong count.
    if read < SMALLEST_CONTEXT and not (quirks.is_ollama or reply.is_from_ollama):
        return False
    least = len(AT_LEAST_A_TOKEN.findall(sent)) * 0.9
    return least > max(read, SMALLEST_CONTEXT)


async def _find_loaded(endpoint: Endpoint) -> dict[str, Any] | None:
    names = {endpoint.model.lower(), f"{endpoint.model.lower()}:latest"}
    running = (await _ask(endpoint, "ps"))["models"] or []
    return next((each for each in running if (each.get("name") or each["model"]).lower() in names), None)


async def _ask(endpoint: Endpoint, path: str, posted: object = None, seconds: float = ASKING_SECONDS) -> Any:
    url = f"{endpoint.address.removesuffix('/v1')}/api/{path}"
    headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    return json.loads(await fetch(endpoint, url, headers, posted, seconds))

"""Thumbnails of the pictures in a conversation."""

from collections.abc import Sequence

from components.widgets.safe_text import escaped
from toolglass.conversation.log import Log


def thumbnails_html(log: Log, digests: Sequence[str], label: str) -> str:
    addresses = (escaped(f"downloads/media/{log.id}/{digest}") for digest in digests)
    images = "".join(f'<img alt="{escaped(label)}" src="{address}">' for address in addresses)
    return f'<div class="tg-thumbnails">{images}</div>' if images else ""

"""Logs that hold no key and nobody's text."""

import logging
import traceback
from typing import Any

# At a lower level they log addresses and bodies.
TALKATIVE = ("httpx", "httpx2", "httpcore", "httpcore2", "openai", "mcp", "websockets", "authlib")


def keep_text_out_of_logs() -> None:
    """An exception's message can quote anything, so every logger gets only its type and where it was raised."""
    logging.setLogRecordFactory(_record)
    for name in TALKATIVE:
        logging.getLogger(name).setLevel(logging.WARNING)


def _record(*given: Any, **more: Any) -> logging.LogRecord:
    record = logging.LogRecord(*given, **more)
    if record.exc_info and (error := record.exc_info[1]):
        places = "".join(traceback.format_tb(error.__traceback__))
        record.exc_info, record.exc_text = None, f"{places}{type(error).__name__}{_code(error)}"
    return record


def _code(error: BaseException) -> str:
    inner = getattr(error, "orig", error)
    code = (
        getattr(inner, "sqlite_errorname", None) or getattr(inner, "sqlstate", None) or getattr(inner, "strerror", None)
    )
    return f" ({code})" if code else ""

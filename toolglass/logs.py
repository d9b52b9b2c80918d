"""Logs that hold no key and nobody's text."""

import logging
import traceback
from typing import Any

# At a lower level they log addresses and bodies.
VERBOSE_LOGGERS = ("httpx", "httpx2", "httpcore", "httpcore2", "openai", "mcp", "websockets", "authlib")


def keep_text_out_of_logs() -> None:
    """Make every logger record only an exception's type and traceback, as its message can quote anything."""
    logging.setLogRecordFactory(_record)
    for name in VERBOSE_LOGGERS:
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

"""The server's and the worker's log: one JSON object a line, on standard error."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

_log = logging.getLogger("survalid")


def log(event: str, *, level: int = logging.INFO, error: Any = None, **fields: Any) -> None:
    """Record an event. Fields are ids and numbers, never text that a user supplied."""
    _log.log(level, event, exc_info=error, extra={"fields": fields})


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            # Other libraries put URLs, exceptions and data among the arguments.
            "event": str(record.msg).strip(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message can quote a patient's value; its type and frames cannot.
            line["error"] = type(error).__name__
            line["frames"] = [
                f"{frame.filename}:{frame.lineno} {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
        return json.dumps(line, default=str)


def start_logging(level: str) -> None:
    """Send the process's log to standard error; libraries report warnings and worse."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Json())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    _log.setLevel(level)

"""Keeps data out of the log. An exception's text often quotes a row or an input, so it is left out."""

import logging
import traceback
from typing import Any

ABOUT_CODE = (AttributeError, ImportError, NameError, TypeError)


def describe(error: BaseException) -> str:
    name = type(error).__name__
    return f"{name}: {error}" if type(error) in ABOUT_CODE else name


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # Another handler may have left the whole text there.
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        _, error, frames = ei
        return "".join(
            ["Traceback (most recent call last):\n", *traceback.format_tb(frames), describe(error)]
        )

"""The only source of the current time, so that tests can set it."""

from datetime import UTC, date, datetime, timedelta

_fixed: datetime | None = None


def now() -> datetime:
    return _fixed or datetime.now(UTC)


def today() -> date:
    """Today's date in UTC."""
    return now().date()


def freeze(moment: datetime) -> None:
    global _fixed
    if moment.tzinfo is None:
        raise ValueError("The clock needs a datetime with a time zone.")
    _fixed = moment.astimezone(UTC)


def advance(**duration: float) -> None:
    """Stop the clock that far ahead. Takes the arguments of `timedelta`."""
    freeze(now() + timedelta(**duration))


def reset() -> None:
    global _fixed
    _fixed = None

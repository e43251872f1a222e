"""Checks of input. Each raises `Invalid`, with the GraphQL names of the fields."""

import dataclasses
import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model
from strawberry import Some
from strawberry.utils.str_converters import to_camel_case

from app.core.errors import Invalid

MAX_TEXT = 20_000
MAX_ITEMS = 1000
YEARS = range(1000, 9000)  # Leaves room for arithmetic and for a change of time zone.


def validate(row: Model) -> None:
    """Check a row against its fields before it is saved: lengths, choices, validators and foreign keys."""
    try:
        row.clean_fields()
    except ValidationError as error:
        names = {field.name: to_camel_case(field.attname) for field in row._meta.concrete_fields}
        raise Invalid({names[name]: problems[0] for name, problems in error.message_dict.items()}) from None


def between(field: str, value: int, low: int, high: int) -> int:
    """For a number that is not stored, such as a page size or a year."""
    if not low <= value <= high:
        raise Invalid({field: f"Enter a number from {low} to {high}."})
    return value


def refuse_unusable(arguments: dict[str, Any]) -> None:
    """Every operation's arguments pass through this, after its guard."""
    if fields := dict(found for name, value in arguments.items() for found in _problems(name, value)):
        raise Invalid(fields)


def _problems(name: str, value: Any) -> Iterator[tuple[str, str]]:
    field = to_camel_case(name)
    match value:
        case str() if len(value) > MAX_TEXT:
            yield field, "This is too long."
        case str() if re.search(r"[\x00\ud800-\udfff]", value):
            yield field, "This holds a character that cannot be stored."
        case date() if value.year not in YEARS:
            yield field, "This date is out of range."
        case datetime() if value.tzinfo is None:
            yield field, "Give a time zone."
        case list() if len(value) > MAX_ITEMS:
            yield field, "There are too many."
        case list():
            for item in value:
                yield from _problems(name, item)
        case Some():
            yield from _problems(name, value.value)
        case _ if dataclasses.is_dataclass(value):
            for part, item in vars(value).items():
                yield from _problems(part, item)

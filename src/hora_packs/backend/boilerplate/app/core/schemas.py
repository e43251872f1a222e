"""The base of request and response bodies."""

from typing import Annotated, Any

from annotated_types import Interval
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

# An id from outside. A larger number would make the database driver raise.
Id = Annotated[int, Interval(ge=-(2**63), le=2**63 - 1)]


class Schema(BaseModel):
    """snake_case in Python, camelCase in JSON."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, from_attributes=True)


def omittable(**constraints: Any) -> Any:
    """For an input field that may be left out but not be null. Read it by `model_dump(exclude_unset=True)`."""
    return Field(default=None, **constraints)

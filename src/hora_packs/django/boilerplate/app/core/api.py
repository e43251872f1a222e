"""What a feature's schema.py is made of, and how those become one schema."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import strawberry
from django.core.exceptions import ImproperlyConfigured
from strawberry.extensions import DisableIntrospection, FieldExtension, QueryDepthLimiter
from strawberry.tools import merge_types
from strawberry.types import get_object_definition

from app.core.context import Context
from app.core.errors import NotFound
from app.core.inputs import refuse_unusable

Info = strawberry.Info[Context, None]
Guard = Callable[[Context], object]


def anyone(context: Context) -> None:
    """The guard of a public operation."""


class _Guarded(FieldExtension):
    def __init__(self, guard: Guard) -> None:
        self.guard = guard

    def resolve(self, next_: Callable[..., Any], source: Any, info: strawberry.Info, **kwargs: Any) -> Any:
        info.context.caller = self.guard(info.context)
        refuse_unusable(kwargs)
        return next_(source, info, **kwargs)


def operation(guard: Guard) -> Callable[[Callable[..., Any]], Any]:
    """Declare a field of Query or Mutation. The guard runs first, and its result is `info.context.caller`."""
    return strawberry.field(extensions=[_Guarded(guard)])


@strawberry.type
class _Placeholder:
    @operation(anyone)
    def ready(self) -> bool:
        """A schema needs a query, so this stands in until a feature has one."""
        raise NotFound()


class _Schema(strawberry.Schema):
    def process_errors(self, errors: Any, execution_context: Any = None) -> None:
        """Strawberry would log each error with the input that caused it. The view logs crashes instead."""


def build_schema(queries: Sequence[type], mutations: Sequence[type]) -> strawberry.Schema:
    queries = queries or [_Placeholder]
    names: Counter[str] = Counter()
    for root in (*queries, *mutations):
        for field in get_object_definition(root, strict=True).fields:
            names[field.python_name] += 1
            if not any(isinstance(extension, _Guarded) for extension in field.extensions):
                raise ImproperlyConfigured(
                    f"{root.__module__}.{root.__name__}.{field.python_name} does not say who may call it. "
                    "Declare it with @operation(guard), or with @operation(anyone) if it is public."
                )
    if twice := [name for name, times in names.items() if times > 1]:
        raise ImproperlyConfigured(f"These operations are defined twice: {', '.join(twice)}.")
    return _Schema(
        query=merge_types("Query", tuple(queries)),
        mutation=merge_types("Mutation", tuple(mutations)) if mutations else None,
        extensions=[DisableIntrospection, lambda: QueryDepthLimiter(max_depth=10)],
    )

"""The GraphQL schema, put together from whatever is in app/features/."""

from app.core.api import build_schema
from app.core.discovery import feature_modules

_modules = feature_modules("schema")
schema = build_schema(
    queries=[module.Query for module in _modules if hasattr(module, "Query")],
    mutations=[module.Mutation for module in _modules if hasattr(module, "Mutation")],
)

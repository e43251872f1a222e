"""Filling in the files of `prompts/`. Values are inserted as text, and a missing one raises."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_PROMPTS = Environment(
    loader=PackageLoader("hora.flow", "prompts"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def render(prompt: str, /, **values: Any) -> str:
    return _PROMPTS.get_template(f"{prompt}.md").render(values).strip()

"""The spec, as `hora spec check` and `hora spec show` print it."""

from typing import Any

from hora.base.errors import HoraError
from hora.base.text import count
from hora.flow.standing import open_version
from hora.records.store import Store
from hora.spec.model import Item, Spec
from hora.spec.resolve import load, versions


def load_spec(store: Store, version: str | None) -> Spec:
    if version and version not in (known := versions(store.root)):
        raise HoraError(f"specs/ has no version {version}. It has: {', '.join(known) or 'none'}.")
    return load(store.root, version or open_version(store))


def summary(spec: Spec) -> str:
    counts = [
        count(len(spec.features), "feature"),
        count(sum(len(feature.use_cases) for feature in spec.features), "use case"),
        count(sum(len(feature.criteria) for feature in spec.features), "criterion", "criteria"),
        count(len(spec.version_criteria), "version criterion", "version criteria"),
    ]
    return f"The spec of {spec.version} is sound: {', '.join(counts)}."


def as_data(spec: Spec) -> dict[str, Any]:
    def items(listed: tuple[Item, ...]) -> list[dict[str, str]]:
        return [{"id": item.id, "text": item.text} for item in listed]

    features = [
        {
            "id": feature.id,
            "title": feature.title,
            "targets": list(feature.targets),
            "depends": list(feature.depends),
            "operations": [operation.name for operation in feature.operations],
            "use_cases": items(feature.use_cases),
            "criteria": items(feature.criteria),
        }
        for feature in spec.features
    ]
    return {"version": spec.version, "features": features, "version_criteria": items(spec.version_criteria)}

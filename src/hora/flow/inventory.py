"""Features that the spec merely lists (`baseline: inventoried`). They are never built, and never accepted."""

from dataclasses import replace

from hora.spec.model import Feature, Spec


def set_aside(spec: Spec) -> tuple[Spec, dict[str, Feature], dict[str, list[str]]]:
    """The spec without them, the listed features, and those of them that each other feature rests on."""
    listed = {feature.id: feature for feature in spec.features if feature.baseline == "inventoried"}
    if not listed:
        return spec, {}, {}
    depends: dict[str, list[str]] = {}  # What is reached through a listed feature is still waited for.
    rests: dict[str, list[str]] = {}
    for feature in spec.features:
        through = (each for name in feature.depends for each in (depends.get(name, []) if name in listed else [name]))
        depends[feature.id] = list(dict.fromkeys(through))
        reached = (each for name in feature.depends for each in (name, *rests.get(name, ())))
        rests[feature.id] = sorted(listed.keys() & set(reached))
    built = (replace(f, depends=tuple(depends[f.id])) for f in spec.features if f.id not in listed)
    return replace(spec, features=tuple(built)), listed, rests

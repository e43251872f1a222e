"""The stages of the interview."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stage:
    number: int
    name: str  # Also the name of its prompt.
    title: str
    work: str  # For matching skills.
    leaves: tuple[str, ...] = ()  # The kinds of section that the spec must have afterwards.

    @property
    def topic(self) -> str:
        return f"{self.number}-{self.name}"

    @property
    def heading(self) -> str:
        return f"{self.number}. {self.title}"


_BOTH = "Interviewing a person, and writing the spec's sections, about"
STAGES = (
    Stage(0, "material", "Material", "Interviewing a person about the notes and files that a spec starts from"),
    Stage(1, "use-cases", "Use cases", f"{_BOTH} features, use cases and criteria", ("document", "actors", "feature")),
    Stage(2, "horizon", "Horizon", f"{_BOTH} scope and the order of features", ("scope",)),
    Stage(3, "non-functional", "Non-functional", f"{_BOTH} non-functional requirements", ("non-functional",)),
    Stage(4, "data", "Data and API", f"{_BOTH} tables, operations and jobs", ("repositories",)),
    Stage(5, "screens", "Screens", f"{_BOTH} screens and their calls"),
    Stage(6, "security", "Security", f"{_BOTH} who may do what, and personal data"),
    Stage(7, "review", "Review", "Reviewing a whole written spec for gaps and contradictions"),
)
MATERIAL, _, _, NON_FUNCTIONAL, DATA, SCREENS, _, REVIEW = STAGES
REVISION = Stage(8, "revision", "Spec edit", "Revising sections of an approved spec after a person's decision")


@dataclass(frozen=True)
class Topic:
    """What a run of rounds is about: a stage, a fault that went back to one, or a decision to write down."""

    key: str
    stage: Stage
    cause: str = ""

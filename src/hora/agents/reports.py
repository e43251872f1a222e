"""What workers report. Descriptions here are read by the worker, in the report's schema."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from hora.stack.handbook import Severity


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Need(Strict):
    kind: Literal["decision", "dependency", "test-change", "contract-change", "earlier-work", "environment"]
    title: str = Field(min_length=1, description="One line. For a decision, the question.")
    detail: str = Field(description="Enough for someone who has seen nothing else.")
    options: list[str] = Field([], description="For a decision: possible answers, the suggested one first.")
    keep_spec: list[str] = Field([], description="Those of `options` after which the spec needs no edit at all.")
    packages: list[str] = Field([], description="For a dependency: the packages' names.")
    checkpoint: int | None = Field(None, description="For earlier-work: the checkpoint whose work is wrong.")


class Debt(Strict):
    what: str = Field(min_length=1)
    feature: str = Field(description="The id of the later feature that must do it.")
    side: Literal["backend", "frontend", "both"] | None = Field(None, description="Where, if not on your own side.")


class Assumption(Strict):
    about: str = Field(min_length=1, description="A few words, such as: Page size.")
    chosen: str = Field(min_length=1, description="One line, in a user's words.")


class Report(Strict):
    summary: str = Field(min_length=1, description="One or two sentences.")
    need: Need | None = Field(None, description="Only when you cannot finish without it.")
    debts: list[Debt] = Field([], description="Required work that only a later feature can do. Usually none.")
    assumptions: list[Assumption] = Field([], description="Only where the order asks for them.")


class Choice(Strict):
    work: str
    skills: list[str]


class SkillChoices(Report):
    choices: list[Choice] = []


class Digest(Report):
    digest: str = ""


class Contract(Report):
    contract: dict[str, Any] = Field({}, description="The whole fragment.")


class Assignment(Strict):
    id: str
    repository: str


class Assignments(Report):
    criteria: list[Assignment] = []


class Piece(Strict):
    name: str
    path: str = Field(description="Its file, relative to the repository.")
    new: bool
    reason: str = Field("", description="For a new one: why nothing that exists would do.")


class Inventory(Report):
    pieces: list[Piece] = []


class Break(Strict):
    id: str = Field(description="The criterion.")
    path: str = Field(description="A file of the product, relative to the repository.")
    find: str = Field(min_length=1, description="Text that stands exactly once in that file.")
    replace: str


class Breaks(Report):
    breaks: list[Break] = []


class ScreenDesign(Strict):
    name: str = Field(description="The screen's name in the spec.")
    design: str = Field(min_length=1, description="Markdown: layout at each width, wording, actions and states.")
    components: list[str] = Field(description="The components it is made of, existing and new.")


class Design(Report):
    screens: list[ScreenDesign] = []


class Step(Strict):
    step: str
    via: str = Field(description="The exact name of one operation, screen or job.")


class Judgement(Strict):
    id: str
    holds: bool
    reason: str = Field(min_length=1, description="One sentence on what you saw.")
    steps: list[Step] = Field([], description="Only where the order asks for steps.")


class Finding(Strict):
    title: str = Field(min_length=1)
    detail: str = Field(description="The file, how to trigger it, and the remedy.")
    severity: Severity
    checkpoint: int | None = Field(None, description="The checkpoint to go back to.")
    feature: str | None = Field(None, description="The feature at fault, if it is not this one.")


class Review(Report):
    items: list[Judgement] = Field([], description="One for each item that the order lists.")
    findings: list[Finding] = []


class Call(Strict):
    role: str = Field(description="From the roles manifest.")
    user: Literal[1, 2]
    operation: str = Field("", description="For GraphQL, instead of method and path. `body` is its arguments.")
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    path: str = Field("", pattern=r"^/[^/]|^$", description="With its query.")
    body: Any = None
    keep: dict[str, str] = Field({}, description='Values of the answer to keep by name, as {"loan": "loans.0.id"}.')


class Trespass(Strict):
    what: str = Field(min_length=1)
    setup: list[Call] = Field([], description="Calls that make or find the victim's record. Each must succeed.")
    attempt: Call
    hides: str = Field("", description="For a call that may succeed: text that its answer must not hold.")


class Audit(Review):
    trespasses: list[Trespass] = []
    open_to_all: list[str] = Field([], description="Operations whose records the spec opens to every signed-in user.")


class Ruling(Report):
    upheld: bool = False
    retired: list[str] = Field([], description="Names of tests that rightly no longer exist.")


def schema_of(report: type[Report]) -> dict[str, Any]:
    """Without pydantic's titles and defaults, which would be paid for in every order."""

    def lean(node: Any) -> Any:
        if isinstance(node, list):
            return [lean(value) for value in node]
        if not isinstance(node, dict):
            return node
        noise = [key for key in ("default", "title") if "type" in node or "anyOf" in node]
        return {key: lean(value) for key, value in node.items() if key not in noise}

    schema: dict[str, Any] = lean(report.model_json_schema())
    return schema

"""What the interview's workers report. Descriptions here are read by the worker."""

from pydantic import Field

from hora.agents.reports import Report, Strict


class Query(Strict):
    question: str = Field(min_length=1, description="One decision.")
    context: str = Field("", description="What raises it, and the reason for your suggestion. One to three sentences.")
    options: list[str] = Field(min_length=1, max_length=4, description="Whole answers, the suggested one first.")


class Fault(Strict):
    stage: int = Field(ge=1, le=6, description="The stage that owns it.")
    fault: str = Field(min_length=1, description="The passage, and what cannot be built from it.")


class Opening(Report):
    questions: list[Query] = Field([], max_length=4)
    stages: list[int] = Field([], description="In a later version: those of stages 1 to 6 that the request touches.")


class Turn(Report):
    questions: list[Query] = Field([], max_length=4)
    sections: list[str] = Field([], description="Each is the whole Markdown of one new or changed section.")
    remove: list[str] = Field([], description="Keys of sections to delete from this version's own text.")


class SpecReview(Report):
    faults: list[Fault] = Field([], description="Usually none.")

"""Where there is no sandbox, a live model's code runs only once a person has said that it may."""

from hora.flow.run import Event, Run
from hora.records.questions import Questions
from hora.stack import sandbox

_TITLE = "There is no sandbox here. May a model's code run without one?"
_DETAIL = (
    "Tests, servers and workers' commands would run with your rights: they could read your files and keys, and "
    "reach the network. On Linux, install bubblewrap and allow user namespaces; `hora doctor` says whether it works.\n"
    'Only "yes" lets the build go on, and it holds for this project from now on.'
)


def ask_consent(run: Run) -> None:
    """Leaves a question that holds up the whole project, unless none is needed."""
    if not run.session.agent.live or run.settings.unconfined:
        return
    asked = [q for version in run.standing.versions for q in Questions(run.store, version).all() if q.title == _TITLE]
    if any(question.is_agreed for question in asked):
        return
    if not sandbox.available() and not any(question.blocks for question in asked):
        question = run.standing.questions.ask(
            _TITLE, _DETAIL, feature="", category="environment", options=["No", "Yes"]
        )
        run.store.commit("Ask about running without a sandbox")
        run.tell(Event("asked", f"{question.id}. {question.title}"))

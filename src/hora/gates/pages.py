"""The screens manifest, and bringing a screen into one of its states in a real browser."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Error, Locator, Page, Route, sync_playwright

from hora.gates.api import endpoint as api
from hora.gates.api.client import parse_body
from hora.gates.api.documents import endpoints, named, serving
from hora.gates.site import Site
from hora.gates.verdict import Fault, refuse
from hora.stack.processes import Checkout

WAIT_MS = 15_000
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu")


@dataclass(frozen=True)
class Answer:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012
    hang: bool = False
    status: int = 200
    body: Any = None


@dataclass(frozen=True)
class State:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012
    shows: str
    answers: dict[str, Answer] = field(default_factory=dict)
    steps: list[dict[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Screen:
    name: str
    route: str
    answers: dict[str, Answer] = field(default_factory=dict)
    states: dict[str, State] = field(default_factory=dict)


@dataclass(frozen=True)
class _Manifest:
    screens: list[Screen]


def own_screens(site: Site, frontend: Checkout) -> list[Screen]:
    """Features may share a screen's name, and then every entry of that name is looked at."""
    listed: dict[str, list[Screen]] = {}
    for screen in (screen for each in site.manifests(frontend, "screens", _Manifest) for screen in each.screens):
        same = listed.setdefault(screen.name.casefold(), [])
        same.append(replace(screen, name=f"{screen.name} {len(same) + 1}") if same else screen)
    wanted = [screen.name for screen in site.own.feature.screens if frontend.name in screen.targets]
    where = frontend.origin.manifests.get("screens")
    refuse(f"No screen called {name!r} is listed in {where}." for name in wanted if name.casefold() not in listed)
    screens = [screen for name in dict.fromkeys(map(str.casefold, wanted)) for screen in listed[name]]
    refuse(f"The route of {s.name} must start with a slash." for s in screens if not s.route.startswith("/"))
    return screens


@dataclass(frozen=True)
class Visitor:
    site: Site
    browser: Browser
    url: str

    @contextmanager
    def visit(self, route: str, answers: Mapping[str, Answer], what: str) -> Iterator[Page]:
        """A fresh page on which `answers` stand in for the stub's. An uncaught error in it is a fault."""
        known, replaced, errors = endpoints(self.site.scope.contract), {}, []
        for name, answer in answers.items():
            if (endpoint := named(known, name)) is None:
                raise Fault(f"{what}: the manifest answers {name}, which is not in the contract.")
            if (
                not answer.hang
                and answer.status < 500
                and (problem := endpoint.answer_misfit(api.Answer(answer.status, answer.body), whole=True))
            ):
                raise Fault(f"{what}: in the manifest, {problem}.")
            replaced[endpoint.name] = answer

        def intercept(route: Route) -> None:
            sent = parse_body(route.request.post_data_buffer or b"")
            endpoint = serving(known, route.request.method, urlsplit(route.request.url).path, sent)
            answer = replaced.get(endpoint.name) if endpoint else None
            if endpoint is None or answer is None:
                route.continue_()
            elif not answer.hang:
                given = endpoint.write(api.Answer(answer.status, answer.body))
                route.fulfill(status=given.status, json=given.body)

        context = self.browser.new_context(reduced_motion="reduce", locale="en-US", timezone_id="UTC")
        context.set_default_timeout(WAIT_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(f"{what}: uncaught {error.name}: {error.message}"))
        page.route(
            lambda url: any(e.address.fullmatch(urlsplit(url).path) for e in known if e.name in replaced), intercept
        )
        try:
            page.goto(self.url + route)
            yield page
        except Error as error:
            shown = page.locator("body").inner_text()[:600]
            errors.append(f"{what}: {error.message.splitlines()[0]} The page shows: {shown!r}")
        finally:
            page.unroute_all(behavior="ignoreErrors")
            context.close()
        refuse(errors)


def _find(page: Page, locate: Callable[[Page | Locator, bool], Locator]) -> Locator:
    """Prefers what is in an open dialog, and then an exact name to a partial one."""
    locate(page, False).filter(visible=True).first.wait_for()
    places: tuple[Page | Locator, ...] = (page.get_by_role("dialog").or_(page.get_by_role("alertdialog")), page)
    options = (locate(place, exact).filter(visible=True) for place in places for exact in (True, False))
    return next((option for option in options if option.count()), locate(page, False)).first


def take(page: Page, step: Mapping[str, str]) -> None:
    if name := step.get("click"):
        _find(
            page,
            lambda at, exact: at.get_by_role("button", name=name, exact=exact).or_(
                at.get_by_role("link", name=name, exact=exact)
            ),
        ).click()
    elif "fill" in step and "with" in step:
        fields = page.locator("input, select, textarea")
        box = _find(page, lambda at, exact: at.get_by_label(step["fill"], exact=exact).and_(fields))
        box.select_option(step["with"]) if box.evaluate("e => e.tagName") == "SELECT" else box.fill(step["with"])
    else:
        raise Fault(f"A step is {{'click': name}} or {{'fill': label, 'with': text}}, and {dict(step)} is neither.")


@contextmanager
def visitor(site: Site, frontend: Checkout) -> Iterator[Visitor]:
    with site.stub() as stub, site.app(frontend, stub) as env, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=site.browser, args=_QUIET)
        except Error as error:
            raise OSError(f"Chromium ({site.browser}) does not start: {error.message}") from None
        try:
            yield Visitor(site, browser, env["HORA_APP_URL"])
        finally:
            browser.close()

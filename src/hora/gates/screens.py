"""Each screen shows each state at each width, with no overflow, uncaught error or blocking violation."""

import re
from collections.abc import Iterator
from importlib.resources import files

from playwright.sync_api import Page

from hora.base.text import count
from hora.gates.pages import own_screens, take, visitor
from hora.gates.site import Site
from hora.gates.verdict import Fault, refuse
from hora.stack.handbook import Origin, Severity
from hora.stack.processes import Checkout

_IMPACTS: dict[str, Severity] = {"critical": "critical", "serious": "high", "moderate": "medium"}
_INSPECT = """async () => {
  await document.fonts.ready;
  const finite = (animation) => animation.effect.getComputedTiming().endTime !== Infinity;
  document.getAnimations().filter(finite).forEach((animation) => animation.finish());
  const root = document.documentElement;
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  return { overflow: root.scrollWidth - root.clientWidth, violations };
}"""


def _inspect(page: Page, origin: Origin) -> Iterator[str]:
    found = page.evaluate(_INSPECT)
    if found["overflow"] > 1:
        yield f"the page overflows sideways by {found['overflow']} px"
    for violation in found["violations"]:
        if origin.blocks(_IMPACTS.get(violation["impact"], "low")):
            node = violation["nodes"][0]
            where = f"{node['html'][:200]} ({node.get('failureSummary', '')[:300]})"
            yield f"{violation['id']}: {violation['help']}, at {where}"


def screens(site: Site, frontend: Checkout) -> str:
    origin, listed = frontend.origin, own_screens(site, frontend)
    if not listed:
        return ""
    refuse(f"{s.name} lists no `{state}` state." for s in listed for state in origin.states if state not in s.states)
    axe, problems = files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8"), []
    with visitor(site, frontend) as browser:
        for screen in listed:
            looks: dict[str, str] = {}
            for name, state in screen.states.items():
                what = f"{screen.name}, {name}"
                try:
                    with browser.visit(screen.route, screen.answers | state.answers, what) as page:
                        for step in state.steps:
                            take(page, step)
                        page.get_by_text(state.shows).filter(visible=True).first.wait_for()
                        page.evaluate(axe)
                        for width in origin.widths:
                            page.set_viewport_size({"width": width, "height": 800})
                            problems += [f"{what}, {width} px: {problem}" for problem in _inspect(page, origin)]
                            file = re.sub(r"\W+", "-", f"{screen.name} {name} {width}".lower()) + ".png"
                            page.screenshot(path=site.output / "screenshots" / file, full_page=True)
                        if (twin := looks.setdefault(page.locator("body").aria_snapshot(), name)) != name:
                            problems.append(f"{what}: it looks the same as the `{twin}` state.")
                except Fault as fault:
                    problems.append(str(fault))
    refuse(problems)
    views = sum(len(screen.states) for screen in listed) * len(origin.widths)
    return (
        f"{count(views, 'view')} of {count(len(listed), 'screen')} with no overflow, error or accessibility violation"
    )

"""The feature's routes load, and show something other than an unknown address does."""

from hora.base.text import count
from hora.gates.pages import own_screens, visitor
from hora.gates.site import Site
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout

_SETTLED = """async () => {
  const text = () => document.body.innerText.trim();
  for (let before = "", tries = 0; tries < 100 && (!before || before !== text()); tries++) {
    before = text();
    await new Promise((wake) => setTimeout(wake, 150));
  }
  return text();
}"""


def routes(site: Site, frontend: Checkout) -> str:
    screens = own_screens(site, frontend)
    with visitor(site, frontend) as browser:
        for screen in screens:
            shown = []
            for route in (screen.route, "/no/such/page"):
                with browser.visit(route, screen.answers, screen.name) as page:
                    shown.append(page.evaluate(_SETTLED))
            if not shown[0] or (shown[0] == shown[1] and not screen.answers):
                refuse([f"{screen.name}: {screen.route} shows only what an unknown address does: {shown[0][:200]!r}"])
    return f"{count(len(screens), 'route')} loaded in a browser"

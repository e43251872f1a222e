"""Each error that a screen's calls can meet has a message."""

from hora.base.text import count
from hora.gates.api.documents import endpoints, named
from hora.gates.api.endpoint import Endpoint
from hora.gates.site import Site
from hora.gates.verdict import refuse
from hora.stack.processes import Checkout


def called_by_screens(site: Site, frontend: Checkout) -> list[Endpoint]:
    screens = (screen for screen in site.own.feature.screens if frontend.name in screen.targets)
    known = endpoints(site.scope.contract)
    return list(filter(None, (named(known, name) for name in sorted({n for s in screens for n in s.calls}))))


def messages(site: Site, frontend: Checkout) -> str:
    codes = {code for endpoint in called_by_screens(site, frontend) for code in endpoint.codes}
    manifests = site.manifests(frontend, "messages", dict[str, str])
    worded = {code for manifest in manifests for code, text in manifest.items() if text.strip()}
    where = frontend.origin.manifests.get("messages")
    refuse(f"The error `{code}` has no message in {where}." for code in sorted(codes - worded))
    return f"each of {count(len(codes), 'error')} has a message"

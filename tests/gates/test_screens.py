from hora.gates.api.documents import join
from hora.gates.screens import screens
from hora.gates.site import Site
from hora.gates.verdict import Promise, Scope
from hora.spec.model import Feature
from hora.stack.handbook import Origin


def test_a_feature_with_no_screen_starts_no_browser_and_claims_nothing(tmp_path):
    origin = Origin("frontend", "adopted:web", {"install": "true", "test": "true", "serve": "exit 1"}, {}, "Assert")
    scope = Scope({"web": origin}, join([]), Promise(Feature("_sweep", "Sweep", ""), {}, {}))
    site = Site(scope, tmp_path, tmp_path, "")
    assert screens(site, site.checkouts["web"]) == ""

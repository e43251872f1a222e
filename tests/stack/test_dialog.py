"""The React boilerplate's dialog, as far as its style sheet goes. Unit tests have no layout to show this."""

from playwright.sync_api import sync_playwright

from hora.stack.browser import find_browser
from hora.stack.packs import find_pack

STYLE = find_pack("frontend").folder / "boilerplate/src/ui/Dialog.module.css"
PAGE = """
<style>button { position: fixed; inset: 0; width: 100vw; height: 100vh }</style>
<button onclick="asking.showModal(); hold(asking)">Delete</button>
<dialog id="asking" class="dialog"><button onclick="document.title = 'deleted'">Yes, delete</button></dialog>
<script>const hold = (dialog) => dialog.getAnimations().forEach((animation) => animation.pause())</script>
"""


def test_a_double_tap_does_not_get_through_a_confirmation():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        page = browser.new_page(has_touch=True, reduced_motion="reduce")
        page.set_content(f"<style>{STYLE.read_text()}</style>{PAGE}")
        for _ in range(2):
            page.touchscreen.tap(200, 200)
        assert (page.evaluate("asking.open"), page.title()) == (True, "")
        page.evaluate("asking.getAnimations().forEach((animation) => animation.play())")
        page.get_by_text("Yes, delete").tap()
        assert page.title() == "deleted"

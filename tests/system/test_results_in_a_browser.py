import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse

from tests.annotation.answered import answered_study

LABELS_THAT_COLLIDE = """() => [...document.querySelectorAll("svg.chart")].flatMap((chart) => {
  const labels = [...chart.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
  return labels.flatMap(([a, box], i) =>
    labels.slice(i + 1).filter(([, other]) => overlap(box, other)).map(([b]) => [a, b]));
})"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_results_fit_a_small_phone_and_pass_the_accessibility_rules(browser, live_server, reader, scheme):
    study = answered_study(methods=("greedy", "textfooler-ag-news (bert-base-uncased)", "best-first-search"))
    with browser.new_context(viewport={"width": 320, "height": 640}, color_scheme=scheme) as context:
        context.add_cookies([{"name": "sessionid", "value": reader.cookies["sessionid"].value, "url": live_server.url}])
        page, complaints = context.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))  # the CSP reports here
        for name in ("results_patterns", "results_paper", "results"):
            page.goto(live_server.url + reverse(f"dashboard:{name}", args=[study.pk]))
            page.evaluate("document.querySelectorAll('main details').forEach((details) => (details.open = true))")
            assert page.evaluate("document.documentElement.scrollWidth") == 320
            assert page.evaluate(LABELS_THAT_COLLIDE) == []
        assert complaints == []
        assert page.locator("svg.chart").count() == 7
        assert [violation["id"] for violation in Axe().run(page).response["violations"]] == []

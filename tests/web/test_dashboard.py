"""The operators' page, while services come and go."""

import re

from playwright.sync_api import expect

RED, TEAL = "rgb(240, 124, 120)", "rgb(69, 196, 176)"


def state_of(page, service):
    return page.get_by_role("list", name="Services").locator("li", has_text=service).locator("strong")


def test_a_killed_worker_turns_red_and_its_job_can_be_cancelled_and_retried(visitor, page, platform):
    visitor.open("minutes=15", path="/ops")
    expect(state_of(page, "Cohort")).to_have_css("color", TEAL)

    platform.kill("cohort")
    try:
        body = {"source_id": "demo", "cohort_definition_id": 2, "limit": 7}
        accepted = platform.full.post("/cohorts/profile", json=body, headers={"Prefer": "respond-async"})
        job = visitor.rows("Jobs").filter(has_text=accepted.json()["id"][:8])
        expect(state_of(page, "Cohort")).to_have_text("Down")
        expect(state_of(page, "Cohort")).to_have_css("color", RED)
        expect(page.locator(".verdict")).to_have_text("Degraded")
        expect(visitor.rows("Queues").filter(has_text="cohort")).to_have_text(re.compile(r"cohortnone10[\d.]+ (s|ms)"))

        job.get_by_role("button", name="Cancel").click()
        job.get_by_role("button", name="Retry").click()
        expect(job).to_contain_text("queued")
    finally:
        platform.start("cohort")

    expect(state_of(page, "Cohort")).to_have_text("Up")
    expect(job).to_contain_text("succeeded")


def test_it_charts_searches_and_names_only_the_kind_of_an_error(visitor, page, platform):
    for _ in range(2):
        visitor.search(person_id="1234")
    platform.full.post("/patient-similarity/search", json={"source_id": "demo", "person_id": "-86753090"})
    visitor.open("status=failed", path="/ops")

    expect(visitor.rows("Jobs").first).to_contain_text("not-found")
    expect(visitor.rows("Sources").filter(has_text="demodefault")).to_contain_text("Computed")
    for mark in ("rect.series-0", "rect.series-2", "rect.bad", "circle"):
        expect(page.locator(f".chart {mark}").first).to_be_attached()
    assert "86753090" not in page.content()


def test_a_silent_gateway_is_not_shown_as_up(visitor, page):
    visitor.open("minutes=15", path="/ops")
    expect(state_of(page, "Gateway")).to_have_text("Up")

    page.route("**/*", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("not current")
    expect(page.get_by_role("list", name="Services")).to_have_text("GatewayDown")

    page.unroute("**/*")
    expect(state_of(page, "Gateway")).to_have_text("Up")

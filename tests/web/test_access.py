"""Signing in, and what each kind of key is shown."""

import pytest
from playwright.sync_api import expect

from likemine.access import Permission


def test_signing_in_keeps_the_links_search_and_signing_out_clears_the_page(visitor, page, platform):
    visitor.keys.append(platform.full.key)
    page.goto(f"{platform.url}/#source=demo&person=1")

    for wrong, message in (("not-a-key", "key"), ("ключ", "unusual characters")):
        page.get_by_label("API key").fill(wrong)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(message)
    page.get_by_label("API key").fill(platform.full.key)
    page.keyboard.press("Enter")
    expect(visitor.hits).to_have_count(25)

    visitor.button("Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    expect(visitor.hits).to_have_count(0)
    assert page.evaluate("sessionStorage.length + localStorage.length + document.cookie.length") == 0


def test_the_restricted_tier_gets_a_whole_page_and_is_refused_nothing_that_it_offers(visitor, page, platform):
    hits = visitor.search(person_id="1")["similar_patients"]
    refused = []
    page.on("response", lambda response: response.status >= 400 and refused.append(response.url))
    visitor.open("source=demo&person=1", platform.restricted.key)

    expect(visitor.hits).to_have_count(25)
    expect(visitor.results).to_contain_text("Restricted view")
    expect(visitor.hits.first).to_contain_text(f"On record: Conditions {hits[0]['counts']['conditions']}")
    expect(visitor.hits.first.locator(".match .figure")).to_have_text(f"{hits[0]['match_score']:.2f}")
    expect(visitor.hits.locator("a, button, .chip")).to_have_count(0)
    expect(page.get_by_role("radiogroup", name="Kind of seed")).to_have_text("PatientCohort")
    expect(page.get_by_text("Clinical filters")).to_have_count(0)

    visitor.button("Export as cohort").click()
    page.get_by_label("Cohort name").fill("Two, unseen")
    visitor.dialog.get_by_label("Lowest score").fill(str(hits[1]["match_score"]))
    expect(visitor.dialog).to_contain_text("under 5 patients")
    visitor.button("Save cohort").click()
    page.get_by_role("link", name="Open cohorts").click()
    expect(visitor.rows("Cohorts").filter(has_text="Two, unseen")).to_contain_text("under 5")
    page.get_by_role("link", name="Source", exact=True).click()
    expect(page.get_by_role("table", name="Lab panel").locator("th")).to_have_text(["Test", "Unit", "Patients"])
    assert refused == []


def test_a_key_is_offered_only_what_it_may_do(visitor, page, platform):
    visitor.open("source=demo&person=1", platform.key(Permission.VIEW))
    expect(visitor.hits).to_have_count(25)
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Search", "Source"])
    expect(visitor.button("Export as cohort")).to_have_count(0)

    visitor.open("source=demo", platform.key(Permission.VIEW_OPS))
    expect(page.locator("main")).to_contain_text("This key cannot search")
    page.get_by_role("link", name="Operations").click()
    expect(visitor.rows("Jobs").first).to_be_visible()
    expect(page.locator("main").get_by_role("button")).to_have_count(0)


@pytest.mark.parametrize("path", ["/", "/ops", "/web/app.js"])
def test_the_pages_are_served_under_a_strict_policy(platform, path):
    policy = platform.get(path).raise_for_status().headers["Content-Security-Policy"]

    assert {"default-src 'none'", "script-src 'self'", "require-trusted-types-for 'script'"} < set(policy.split("; "))
    assert "unsafe" not in policy


@pytest.mark.parametrize("path", ["/web/nothing.js", "/web/lib", "/web/%2e%2e/app.py", "/web/%00"])
def test_only_the_pages_own_files_are_served(platform, path):
    assert platform.get(path).status_code == 404

"""From a search to a cohort, and what happened to it."""

import csv
import re

import pytest
from playwright.sync_api import expect

from likemine import Client
from likemine.api.outcomes import OutcomesRequest
from likemine.api.sources import Anchor, ComputeRequest


@pytest.fixture(scope="module")
def client(platform):
    with Client(platform.url, platform.full.key, trust_env=False) as connected:
        yield connected


def test_an_export_counts_first_then_is_listed_profiled_and_downloaded(visitor, page):
    hits = visitor.search(person_id="1", limit=61)["similar_patients"]
    threshold = (hits[59]["match_score"] + hits[60]["match_score"]) / 2
    visitor.open("source=demo&person=1")

    visitor.button("Export as cohort").click()
    visitor.dialog.get_by_label("Lowest score").fill(str(threshold))
    expect(visitor.dialog).to_contain_text("60 patients at or above it")
    visitor.dialog.get_by_label("Cohort name").fill("Sixty from the page")
    page.keyboard.press("Enter")
    expect(visitor.dialog).to_contain_text("Saved Sixty from the page with 60 members")
    page.get_by_role("link", name="Open the cohort").click()

    expect(visitor.rows("Conditions: more common here")).to_have_count(8)
    with page.expect_download() as download:
        visitor.button("Download CSV").click()
    members = csv.DictReader(download.value.path().read_text().splitlines())
    assert [member["person_id"] for member in members] == [hit["person_id"] for hit in hits[:60]]
    visitor.choose("Outcomes")
    expect(page.locator(".state")).to_contain_text("There is no time zero")
    page.get_by_role("link", name="Cohorts", exact=True).click()
    expect(visitor.rows("Cohorts").filter(has_text="Sixty from the page")).to_contain_text("60Exported from a search")


def test_survival_has_bands_and_the_numbers_at_risk(visitor, page, client):
    client.compute(ComputeRequest(source_id="demo", feature_set="on-the-page", anchor=Anchor(first_variant=True)))
    found = visitor.search(person_id="1", feature_set="on-the-page", limit=80)
    outcomes = client.outcomes(OutcomesRequest(job_id=found["job_id"], split_by="rest"))
    visitor.open("source=demo&person=1&limit=80")

    visitor.choose("Outcomes")
    page.get_by_role("link", name="Search on-the-page").click()
    expect(page.get_by_label("Feature set")).to_have_value("on-the-page")
    page.get_by_label("Curves").select_option("rest")

    chart = page.get_by_role("img", name="Survival")
    expect(chart.locator(".band")).to_have_count(2)
    expect(chart.locator(".at-risk")).to_have_text([f"{n:,}" for group in outcomes.groups for n in group.at_risk])
    full, empty = (float(chart.locator(".grid").nth(index).get_attribute("y1")) for index in (-1, 0))
    last_y = float(chart.locator(".line").first.get_attribute("d").split()[-1])
    assert (empty - last_y) / (empty - full) == pytest.approx(outcomes.groups[0].curve.estimate[-1], abs=0.001)

    visitor.pick("Outcome, if not death", "progression", "Progression of cancer")
    expect(page.get_by_role("img", name="Cumulative incidence of Progression of cancer")).to_be_visible()


def test_a_cohort_is_the_seed_and_takes_chosen_hits(visitor, page, client):
    cohort = client.cohort(1, "demo")
    visitor.open("source=demo")
    visitor.choose("Cohort")
    page.get_by_label("Seed cohort").select_option("1")

    visitor.sees(visitor.search(cohort_definition_id=1))
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Patients like {cohort.name}")
    visitor.button("Add to the cohort").click()
    visitor.dialog.get_by_role("checkbox").last.uncheck()
    visitor.button("Add them").click()
    expect(visitor.dialog).to_contain_text(f"with {cohort.size + 24} members")


def test_a_file_becomes_a_cohort_that_can_be_paged_and_deleted(visitor, page):
    ids = "\n".join(["person_id", *map(str, range(1, 121)), "-404"])
    visitor.open("view=cohorts&source=demo")
    visitor.button("Upload a cohort").click()
    page.get_by_label("Cohort name").fill("From a file")
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "ids.csv", "mimeType": "text/csv", "buffer": ids.encode()}
    )
    visitor.button("Upload").click()

    expect(visitor.dialog).to_contain_text(re.compile("with 120 members.*1 unknown id, such as -404"))
    page.get_by_role("link", name="Open the cohort").click()
    visitor.choose("Members")
    visitor.button("Show more").click()
    expect(visitor.rows("Members")).to_have_count(120)

    visitor.button("Delete").click()
    visitor.button("Delete cohort").click()
    expect(visitor.rows("Cohorts").first).to_be_visible()
    expect(page.get_by_text("From a file")).to_have_count(0)

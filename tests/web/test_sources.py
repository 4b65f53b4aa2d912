"""Other kinds of source in the browser: diseases, long ids, hostile names, and one not yet computed."""

import csv
import re

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
LONG_CONCEPT = 2**62 + 1
TERMS = {2: "Seizure", 3: "Microcephaly", 4: "Tall stature", 5: "Ectopia lentis", 6: "Arachnodactyly"}
DISEASES = {"Marfan-like syndrome": [4, 5, 6], "Small-head epilepsy": [2, 3], "Tall epilepsy": [2, 4]}


def write(path, rows, separator=","):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


@pytest.fixture
def ontology(tmp_path):
    terms = [f"[Term]\nid: HP:{number:07}\nname: {name}\nis_a: HP:0000001\n" for number, name in TERMS.items()]
    path = tmp_path / "hp.obo"
    path.write_text("\n".join(["format-version: 1.2\nontology: hp\n", "[Term]\nid: HP:0000001\nname: All\n", *terms]))
    return path


def export(visitor, name):
    visitor.button("Export as cohort").click()
    visitor.page.get_by_label("Cohort name").fill(name)
    visitor.button("Save cohort").click()
    expect(visitor.dialog).to_contain_text(f"Saved {name}")
    visitor.page.get_by_role("link", name="Open the cohort").click()
    with visitor.page.expect_download() as download:
        visitor.button("Download CSV").click()
    return list(csv.reader(download.value.path().read_text().splitlines()))[1:]


def test_even_a_restricted_key_ranks_diseases_by_phenotype(visitor, page, platform, ontology, tmp_path):
    rows = [
        (f"OMIM:{number}", name, f"HP:{term:07}", "P")
        for number, (name, terms) in enumerate(DISEASES.items(), 100001)
        for term in terms
    ]
    annotations = write(tmp_path / "d.hpoa", [("database_id", "disease_name", "hpo_id", "aspect"), *rows], "\t")
    platform.add_source("page-diseases", annotations, "--kind", "hpoa", "--ontology", ontology)
    visitor.open("source=demo", platform.restricted.key)
    page.get_by_label("Source", exact=True).select_option("page-diseases")
    expect(visitor.results).to_contain_text("Rank diseases by phenotype")

    visitor.pick("Phenotypes", "tall", "Tall stature")
    visitor.pick("Phenotypes", "lentis", "Ectopia lentis")

    visitor.sees(visitor.search("page-diseases", profile={"phenotypes": ["HP:0000004", "HP:0000005"]}))
    expect(visitor.hits.first.locator(".who")).to_have_text("Marfan-like syndromeOMIM:100001")
    expect(visitor.hits.first.locator("summary .chip")).to_have_count(2)
    expect(visitor.hits.first.locator("summary")).to_contain_text(re.compile(r"Ectopia lentis.?\d\.\d\d"))
    visitor.hits.first.locator("summary").click()
    expect(visitor.rows("Best matches: phenotypes").filter(has_text="Ectopia lentis")).to_have_count(1)


def test_mimics_64_bit_ids_survive(visitor, page, platform, reference_data):
    platform.add_source("page-mimic", reference_data / "omop" / "mimic_iv_demo")
    found = visitor.search("page-mimic", person_id="3589912774911670296")
    ids = [hit["person_id"] for hit in found["similar_patients"]]
    negative = next(person for person in ids if int(person) < -(2**53))
    visitor.open("source=page-mimic")

    page.get_by_label("Patient id").fill("3589912774911670296")
    page.keyboard.press("Enter")
    visitor.sees(found)
    visitor.button(f"Compare with {negative}").click()
    expect(visitor.dialog.locator(".facts")).to_contain_text(f"Patient {negative}")
    visitor.button("Close").click()
    assert [row[0] for row in export(visitor, "Long ids")][:25] == ids


def test_names_stay_text_from_computing_to_a_cohort(visitor, page, platform, tmp_path):
    people = [(person, 8532, 1950 + person) for person in range(1, 9)]
    events = [(person, LONG_CONCEPT if person < 7 else 0, "2020-01-01") for person, *_ in people]
    write(tmp_path / "person.csv", [("person_id", "gender_concept_id", "year_of_birth"), *people])
    write(
        tmp_path / "condition_occurrence.csv", [("person_id", "condition_concept_id", "condition_start_date"), *events]
    )
    write(
        tmp_path / "concept.csv",
        [("concept_id", "concept_name", "concept_class_id"), (LONG_CONCEPT, MARKUP, "Disorder")],
    )
    platform.add_source("page-hostile", tmp_path, compute=False)
    visitor.open("source=page-hostile")

    page.get_by_role("link", name="Open the source").click()
    platform.stop("extraction")
    try:
        visitor.button("Compute").click()
        expect(page.locator(".working")).to_contain_text("Waiting for a worker")
    finally:
        platform.start("extraction")
    expect(visitor.button("Recompute")).to_be_visible()
    expect(page.locator(".freshness")).to_have_text("Computed just now")
    expect(visitor.rows("Data quality").filter(has_text="condition_occurrence").filter(has_text="2")).not_to_have_count(
        0
    )

    page.get_by_role("link", name="Search", exact=True).click()
    visitor.choose("Profile")
    visitor.pick("Conditions", "onerror", MARKUP)
    expect(visitor.hits.first.locator(".chip")).to_contain_text(MARKUP)
    expect(page).to_have_url(re.compile(f"condition={LONG_CONCEPT}"))
    export(visitor, MARKUP)
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(visitor.rows("Conditions: more common here")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Cohorts", exact=True).click()
    expect(visitor.rows("Cohorts")).to_contain_text(MARKUP)
    assert not [url for url in visitor.urls if url.endswith("/x")]


def test_a_formula_stays_text_in_a_download(visitor, platform, ontology, tmp_path):
    rows = [("entity_id", "term_id"), *((entity, "HP:0000002") for entity in ("plain", "=1+1", "@SUM(A1)"))]
    cases = write(tmp_path / "cases.tsv", rows, "\t")
    platform.add_source("page-formulas", cases, "--kind", "associations", "--ontology", ontology)
    visitor.open("source=page-formulas&person=plain")

    members = export(visitor, "=HYPERLINK(A1)")

    assert [member[0] for member in members] == ["'=1+1", "'@SUM(A1)"]
    assert not [cell for member in members for cell in member if cell.startswith("=")]


def test_a_stale_source_is_marked(visitor, page):
    def aged(route):
        response = route.fetch()
        route.fulfill(response=response, body=response.text().replace('"stale":false', '"stale":true'))

    page.route(re.compile("/sources|/status/"), aged)
    visitor.open("view=source&source=demo")

    expect(page.locator(".freshness .warn")).to_contain_text("Stale")
    expect(page.locator(".notice.warn")).to_contain_text("These features are stale")

"""Searching in the browser, held against the API's own answers."""

import re

import pytest
from playwright.sync_api import expect

LINK = "source=demo&person=1"


def test_a_link_lands_signed_in_on_a_result_and_loses_its_key(visitor, page):
    visitor.open(LINK)

    visitor.sees(visitor.search(person_id="1"))
    assert page.url.endswith(f"/#{LINK}")
    page.reload()
    expect(visitor.hits).to_have_count(25)


def test_each_dimension_has_its_colour_and_no_data_is_not_zero(visitor):
    found = visitor.search(person_id="1", limit=100)
    visitor.open(f"{LINK}&limit=100")
    visitor.sees(found)

    scores = [score for hit in found["similar_patients"] for score in hit["dimension_scores"].values()]
    tones = ["missing" if s is None else "high" if s > 0.7 else "middle" if s > 0.4 else "low" for s in scores]
    cells = visitor.hits.locator("td:not(.match) > .score")
    expect(cells).to_have_class([f"score {tone}" for tone in tones])
    expect(cells.nth(scores.index(None))).to_have_text("no data")
    expect(cells.nth(scores.index(0))).to_have_text("0.00")
    assert {"high", "middle", "low"} < set(tones)


def test_a_slider_re_ranks_by_keyboard_and_the_link_keeps_it(visitor, page):
    visitor.open(LINK)
    slider = page.get_by_role("slider", name="Drugs")
    for key in ("End", "ArrowLeft"):
        slider.press(key)
    page.get_by_role("slider", name="Genomics").press("Home")

    reweighted = visitor.search(person_id="1", weights={"drugs": 4.5, "genomics": 0})
    visitor.sees(reweighted)
    expect(visitor.hits.first.locator(".score").last).to_have_text("off")
    page.reload()
    visitor.sees(reweighted)
    expect(slider).to_have_value("4.5")

    visitor.button("Reset").click()
    visitor.sees(visitor.search(person_id="1"))
    expect(slider).to_have_value("1")


def test_a_slow_answer_never_replaces_a_newer_one(visitor, page):
    visitor.open(LINK)
    expect(visitor.hits).to_have_count(25)
    held = []
    page.route("**/patient-similarity/search", lambda route: held.append(route), times=1)

    with page.expect_request("**/patient-similarity/search"):
        page.get_by_role("slider", name="Drugs").press("End")
    with page.expect_event("requestfailed") as abandoned:
        page.get_by_role("slider", name="Drugs").press("Home")

    visitor.sees(visitor.search(person_id="1", weights={"drugs": 0}))
    assert abandoned.value.post_data_json["weights"] == {"drugs": "5"}


def test_filters_and_a_measure_reach_the_search(visitor, page):
    visitor.open(LINK)
    page.get_by_label("Age from").fill("50")
    page.get_by_label("Age from").press("Enter")
    page.get_by_label("Gender").select_option("Female")
    page.get_by_text("Measures").click()
    page.get_by_label("Conditions measure").select_option("ic_jaccard")
    page.get_by_text("Clinical filters").click()
    visitor.pick("Must have", "progression cancer", "Progression of cancer")
    page.get_by_label("Not in cohort").select_option("1")

    filters = {"age_range": [50, 120], "gender_concept_id": 8532, "has_concepts": [2000026224], "not_in_cohort": 1}
    visitor.sees(visitor.search(person_id="1", filters=filters, measures={"conditions": "ic_jaccard"}))


def test_a_preset_moves_the_sliders(visitor, page, platform):
    preset = {"weights": {"demographics": 0.25, "drugs": 3}, "measures": {"conditions": "ic_jaccard"}}
    assert platform.full.put("/patient-similarity/presets/demo/on-the-page", json=preset).is_success
    visitor.open(f"{LINK}&weight.drugs=5")

    page.get_by_label("Preset").select_option("on-the-page")

    visitor.sees(visitor.search(person_id="1", **preset))
    expect(page.get_by_role("slider", name="Drugs")).to_have_value("3")
    expect(page.get_by_role("slider", name="Demographics")).to_have_attribute("aria-valuetext", "0.25")
    platform.full.delete("/patient-similarity/presets/demo/on-the-page")


def test_a_profile_is_built_by_keyboard(visitor, page, platform):
    lab = platform.full.get("/patient-similarity/status/demo").json()["lab_statistics"][0]
    visitor.open("source=demo")
    expect(visitor.results).to_contain_text("Find similar patients")
    visitor.choose("Profile")

    for label, typed in (("Conditions", "Progression of cancer"), ("Labs", str(lab["concept_id"]))):
        page.get_by_role("combobox", name=label, exact=True).fill(typed)
        expect(page.get_by_role("listbox").get_by_role("option").first).to_be_visible()
        page.keyboard.press("Enter")
    page.keyboard.type("12.5\n")
    page.get_by_label("Genes with").press_sequentially("KRAS\n")

    value = {"concept_id": lab["concept_id"], "value": 12.5, "unit_concept_id": lab["unit_concept_id"]}
    profile = {"conditions": [2000026224], "measurements": [value], "variants": [{"gene_symbol": "KRAS"}]}
    visitor.sees(visitor.search(profile=profile))
    page.reload()
    expect(page.locator("aside .chip")).to_contain_text(["Progression of cancer", lab["name"], "KRAS"])
    visitor.button("Remove KRAS").click()
    visitor.sees(visitor.search(profile=profile | {"variants": []}))


def test_compare_uses_the_searchs_weights(visitor, page, platform):
    weights = {"genomics": 5}
    best = visitor.search(person_id="1", weights=weights)["similar_patients"][0]
    body = {"source_id": "demo", "person_a": "1", "person_b": best["person_id"], "weights": weights}
    compared = platform.full.post("/patient-similarity/compare", json=body).json()
    visitor.open(f"{LINK}&weight.genomics=5")

    visitor.button(f"Compare with {best['person_id']}").click()
    page.reload()

    expect(visitor.dialog.locator(".facts")).to_contain_text(f"Match{best['match_score']:.2f}")
    conditions = visitor.dialog.get_by_role("region", name="Conditions").locator(".thirds > div")
    expect(conditions).to_contain_text(
        [features[0]["name"] for features in compared["concepts"]["conditions"].values()]
    )
    expect(visitor.rows("Labs")).to_have_count(len(compared["labs"]))
    expect(visitor.rows("Genes").filter(has_text="KRAS")).to_contain_text("Pathogenic p.G12C")
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("compare"))


def test_the_page_says_whether_anybody_stands_out(visitor, page):
    meaning = page.get_by_role("region", name="What the scores mean")
    searches = [visitor.search(person_id=str(person)) for person in range(1, 13)]
    by_verdict = {found["metadata"]["typical"]["stands_out"]: found for found in searches}

    for stands_out, verdict in ((True, r"\d+ match(es)? stands? out"), (False, "Nobody stands out")):
        found = by_verdict[stands_out]
        visitor.open(f"source=demo&person={found['seed']['person_id']}")
        visitor.sees(found)
        expect(meaning).to_contain_text(re.compile(verdict))
        expect(meaning).to_contain_text(f"typical patient scores {found['metadata']['typical']['median']:.2f}")
        expect(visitor.hits.first).to_contain_text(f"{found['similar_patients'][0]['z_score']:+.1f} SD")


def test_a_fallback_of_mode_is_plain_to_see(visitor):
    visitor.open(LINK)
    visitor.choose("Embedding")

    expect(visitor.results.locator(".notice.warn")).to_contain_text(
        re.compile("Embedding mode did not run.*no vectors")
    )
    expect(visitor.hits).to_have_count(25)


def test_a_hit_becomes_the_seed_and_back_returns(visitor, page):
    first = visitor.search(person_id="1", weights={"drugs": 2})
    visitor.open(f"{LINK}&weight.drugs=2")

    visitor.hits.first.get_by_role("link").click()
    visitor.sees(visitor.search(person_id=first["similar_patients"][0]["person_id"], weights={"drugs": 2}))
    page.go_back()
    visitor.sees(first)


def test_a_link_that_cannot_be_answered_says_why(visitor, page):
    for link, message in [
        ("source=demo&person=-404", "no such person"),
        ("source=nowhere", "There is no source nowhere"),
        (f"{LINK}&filter.gendr=8532", "unknown parameter: filter.gendr"),
        (f"{LINK}&weight.drugs=heavy", "weights.drugs"),
        (f"{LINK}&min_score=1", "Nobody matches"),
        (f"{LINK}&set=never-made", "never-made has not been computed"),
    ]:
        visitor.open(link)
        expect(page.locator("main .state", has_text=message)).to_be_visible()


def test_a_slow_search_is_polled_and_a_failed_one_can_be_tried_again(visitor, page):
    route = "**/patient-similarity/search"
    page.route(route, lambda asked: asked.continue_(headers=asked.request.headers | {"Prefer": "respond-async"}))
    page.route(route, lambda asked: asked.abort(), times=1)
    visitor.open("source=demo&person=77")

    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    visitor.button("Try again").click()

    expect(visitor.hits).to_have_count(25)
    visitor.sees(visitor.search(person_id="77"))
    assert any("/jobs/" in url for url in visitor.urls)


@pytest.mark.parametrize("width", [768, 1024, 1280])
def test_nothing_overflows_a_tablet_or_a_laptop(visitor, page, width):
    page.set_viewport_size({"width": width, "height": 1000})
    visitor.open(LINK)
    expect(visitor.hits).to_have_count(25)

    overflows = "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).length"
    assert page.locator("html, .scrolls, aside .card").evaluate_all(overflows) == 0


def test_a_long_list_is_shown_a_hundred_at_a_time(visitor):
    visitor.open("source=demo&person=1&limit=150")
    expect(visitor.hits).to_have_count(100)
    visitor.button("Show more").click()
    visitor.sees(visitor.search(person_id=1, limit=150))
    expect(visitor.button("Show more")).to_be_hidden()

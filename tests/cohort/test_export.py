import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import update

from likemine.access import Caller, Permission
from likemine.api.cohorts import CohortAddress
from likemine.cohorts import Members
from likemine.cohorts.catalogue import show_cohort
from likemine.db.tables import jobs
from likemine.errors import ConflictError, NotFoundError
from tests.cohort import clinic as c
from tests.cohort.clinic import cohort, members, refusal
from tests.support.home import Home


def export(home, name, *options, **search):
    job_id = home.search("clinic", **{"person_id": 1, "limit": 2} | search).job_id
    return cohort(home, "export", job_id, name, *options)


def dates(member):
    return member["cohort_start_date"], member["cohort_end_date"]


def days(*offsets):
    return tuple(None if day is None else str(c.on(day)) for day in offsets)


@pytest.mark.parametrize("rank_by", ["match_score", "overall_score"])
def test_an_export_takes_everybody_at_or_above_the_score_not_only_the_page(planted, rank_by):
    asked = {"person_id": 1, "rank_by": rank_by, "filters": {"gender_concept_id": 8532}, "weights": {"drugs": 3}}
    hits = {hit.person_id: getattr(hit, rank_by) for hit in planted.search("demo", limit=900, **asked).similar_patients}
    threshold = list(hits.values())[700]
    page = planted.search("demo", limit=5, **asked)
    exported = cohort(planted, "export", page.job_id, "Near", "--min-score", threshold)
    found = members(planted, exported["cohort_definition_id"])
    assert [(key, m["score"]) for key, m in found.items()] == [hit for hit in hits.items() if hit[1] >= threshold]
    assert cohort(planted, "count", page.job_id, "--min-score", threshold)["size"] == exported["size"]
    [step] = cohort(planted, "show", exported["cohort_definition_id"])["provenance"]
    assert (step["by"], step["snapshot"], step["min_score"]) == ("(operator)", page.metadata.snapshot, threshold)
    assert (step["request"]["person_id"], step["request"]["weights"]) == ("1", page.metadata.weights)


def test_an_anchored_export_runs_from_the_index_date_to_the_end_of_that_period(clinic):
    exported = export(clinic, "Anchored", feature_set="at-diagnosis")
    found = members(clinic, exported["cohort_definition_id"])
    assert exported["has_time_zero"]
    assert dates(found["5"]) == days(0, 50)
    assert dates(found["7"]) == days(0, None)
    assert dates(found[str(c.HUGE)]) == days(0, 0)


def test_a_whole_record_export_spans_each_persons_observation(clinic):
    exported = export(clinic, "Whole")
    found = members(clinic, exported["cohort_definition_id"])
    assert (exported["has_time_zero"], exported["timing"]) == (False, "whole_record")
    assert dates(found["5"]) == days(-400, 900)
    assert dates(found["9"]) == days(None, None)


def test_a_repeated_export_makes_one_cohort(clinic):
    job_id = clinic.search("clinic", person_id=2).job_id
    first, again, renamed = (cohort(clinic, "export", job_id, name) for name in ("Twice", "Twice", "Other"))
    assert first["cohort_definition_id"] == again["cohort_definition_id"] != renamed["cohort_definition_id"]
    assert [listed["name"] for listed in cohort(clinic, "list")["cohorts"]].count("Twice") == 1


def test_an_empty_or_oversized_export_is_refused(clinic, monkeypatch):
    job_id = clinic.search("clinic", person_id=1).job_id
    assert "Lower min_score" in refusal(clinic, "export", job_id, "Empty", "--min-score", 1)
    monkeypatch.setattr("likemine_cohort.populations.MAX_MEMBERS", 10)
    assert "More than 10" in refusal(clinic, "export", job_id, "Large")


def test_only_a_finished_search_can_be_exported(clinic):
    assert "no such job" in refusal(clinic, "export", "nothing", "X")
    assert "not a search" in refusal(clinic, "export", clinic.compare("clinic", 1, 2).job_id, "X")
    job_id = clinic.search("clinic", person_id=1).job_id
    with clinic.workspace.database.begin() as connection:
        connection.execute(update(jobs).where(jobs.c.id == job_id).values(state="cancelled"))
    assert "its status is cancelled" in refusal(clinic, "export", job_id, "X")


def test_an_export_uses_the_snapshot_of_its_search(home, tmp_path):
    c.add_clinic(home, c.write_csv(tmp_path / "cdm"))
    search = home.search("clinic", person_id=1)
    persons = tmp_path / "cdm/person.csv"
    persons.write_text("".join(line for line in persons.read_text().splitlines(True) if not line.startswith("2,")))
    home.compute("clinic")
    exported = cohort(home, "export", search.job_id, "Earlier")["cohort_definition_id"]
    assert "2" in members(home, exported)
    assert cohort(home, "profile", exported)["not_in_feature_set"] == 1


def test_expanding_adds_chosen_hits_and_keeps_earlier_searches_as_they_were(clinic):
    small = export(clinic, "Growing", "--min-score", 0.6, feature_set="at-diagnosis")
    cohort_id = small["cohort_definition_id"]
    asked = {"cohort_definition_id": cohort_id, "feature_set": "at-diagnosis"}
    search = clinic.search("clinic", **asked)
    chosen = search.similar_patients[-1].person_id
    grown, again = (cohort(clinic, "expand", cohort_id, search.job_id, "--person", chosen) for _ in range(2))
    assert (grown["size"], grown["added"], grown["has_time_zero"]) == (small["size"] + 1, 1, True)
    assert (again["size"], again["added"], again["repeated"]) == (grown["size"], 0, 1)
    assert [step["origin"] for step in again["provenance"]] == ["export", "expansion"]
    assert cohort(clinic, "count", search.job_id)["size"] == len(search.similar_patients)
    assert chosen not in [hit.person_id for hit in clinic.search("clinic", **asked).similar_patients]
    assert "not among this search's hits: 10" in refusal(clinic, "expand", cohort_id, search.job_id, "--person", 10)


def test_a_list_uploaded_again_does_not_bring_what_was_added_to_it(clinic, tmp_path):
    (file := tmp_path / "pair.txt").write_text("1\n2\n")
    first = cohort(clinic, "upload", "clinic", file)["cohort_definition_id"]
    assert cohort(clinic, "expand", first, clinic.search("clinic", person_id=1).job_id)["size"] > 2
    assert cohort(clinic, "upload", "clinic", file)["size"] == 2


def test_provenance_names_a_seed_of_another_source_only_to_those_who_may_use_it(home, tmp_path):
    folder = c.write_csv(tmp_path / "cdm")
    searched, other = home.add("clinic", folder), home.add("other", folder)
    exported = export(home, "From outside", seed_source_id="other", person_id=3)
    address = CohortAddress(cohort_definition_id=exported["cohort_definition_id"])

    def seed_shown_with(*sources):
        caller = Caller("reader", frozenset(Permission), frozenset(source.id for source in sources))
        return show_cohort(home.workspace, caller, address).provenance[0].request["person_id"]

    assert (seed_shown_with(searched, other), seed_shown_with(searched)) == ("3", None)


def test_having_no_time_zero_survives_expansion_both_ways(clinic):
    anchored = export(clinic, "Dated", "--min-score", 0.6, feature_set="at-diagnosis")["cohort_definition_id"]
    grown = cohort(clinic, "expand", anchored, clinic.search("clinic", person_id=1).job_id, "--person", 10)
    assert not grown["has_time_zero"]
    assert "no longer has a time zero" in grown["warnings"][0]
    again = cohort(clinic, "expand", anchored, clinic.search("clinic", person_id=2, feature_set="at-diagnosis").job_id)
    assert again["added"] > 0
    assert not again["has_time_zero"]


def test_a_cohort_of_the_sources_own_is_copied_and_never_changed(clinic):
    search = clinic.search("clinic", cohort_definition_id=c.DIAGNOSED)
    copy = cohort(clinic, "expand", c.DIAGNOSED, search.job_id)
    assert (copy["size"], copy["added"]) == (12, 1)
    assert cohort(clinic, "show", c.DIAGNOSED, "--source", "clinic")["size"] == 11
    assert "no stored cohort 5" in refusal(clinic, "delete", c.DIAGNOSED)
    imported = cohort(clinic, "import", "clinic", c.DIAGNOSED)
    assert (imported["size"], imported["repeated"], imported["has_time_zero"]) == (11, 1, True)
    assert dates(members(clinic, imported["cohort_definition_id"])["1"]) == days(0, 10)
    assert "has no cohort 6" in refusal(clinic, "import", "clinic", 6)


def test_a_deleted_cohort_is_gone_and_its_id_is_not_used_again(clinic):
    deleted = export(clinic, "Brief")["cohort_definition_id"]
    clinic.search("clinic", person_id=1, filters={"in_cohort": deleted})
    cohort(clinic, "delete", deleted)
    assert "no stored cohort" in refusal(clinic, "show", deleted)
    with pytest.raises(NotFoundError):
        clinic.search("clinic", person_id=1, filters={"in_cohort": deleted})
    assert export(clinic, "Next")["cohort_definition_id"] > deleted


def test_listings_page_through_stored_cohorts_and_the_sources_own(clinic):
    cohort_id = export(clinic, "Paged")["cohort_definition_id"]
    for command, field in ((["list", "clinic"], "cohorts"), (["members", cohort_id], "members")):
        pages = [cohort(clinic, *command, "--limit", 1)]
        while cursor := pages[-1]["next_cursor"]:
            pages.append(cohort(clinic, *command, "--limit", 1, "--cursor", cursor))
        assert [item for page in pages for item in page[field]] == cohort(clinic, *command)[field]
    assert cohort(clinic, "list", "clinic")["cohorts"][-1]["origin"] == "source"


def test_an_embedding_search_exports_its_candidates_and_says_so(home, tmp_path, small_model):
    folder = c.write_csv(tmp_path / "cdm")
    with (folder / "person.csv").open("a") as persons:
        persons.writelines(f"{person},8532,{1930 + person % 60},0\n" for person in range(100, 400))
    home.add("clinic", folder)
    fell_back = export(home, "Everybody", mode="embedding")
    assert fell_back["size"] == 311
    assert not fell_back["warnings"]
    home.compute("clinic", embed=True)
    nearest = export(home, "Nearest", mode="embedding")
    assert nearest["size"] == 200
    assert "only the nearest candidates" in nearest["warnings"][-1]


def test_text_ids_are_exported_and_stay_text_in_a_spreadsheet(home, tmp_path):
    ids = ["=1+1", "@SUM(A1)", "-x", "'=quoted", 'Müller, "A"', "plain"]
    (tmp_path / "hp.obo").write_text(
        "[Term]\nid: HP:0000001\nname: All\n\n[Term]\nid: HP:0000002\nname: Odd\nis_a: HP:0000001\n"
    )
    (tmp_path / "cases").mkdir()
    for number, key in enumerate(ids):
        packet = {
            "id": key,
            "subject": {"id": key, "sex": "FEMALE"},
            "phenotypicFeatures": [{"type": {"id": "HP:0000002"}}],
        }
        (tmp_path / f"cases/{number}.json").write_text(json.dumps(packet))
    home.add("cases", tmp_path / "cases", kind="phenopackets", ontology=tmp_path / "hp.obo")
    exported = cohort(home, "export", home.search("cases", person_id="plain").job_id, "Cases")["cohort_definition_id"]
    assert set(members(home, exported)) == set(ids[:-1])

    download = home.cli("cohort", "download", exported).stdout
    cells = {row["person_id"] for row in csv.DictReader(io.StringIO(download))}
    assert cells == {"'=1+1", "'@SUM(A1)", "'-x", "''=quoted", 'Müller, "A"'}
    (tmp_path / "again.csv").write_text(download)
    assert cohort(home, "upload", "cases", tmp_path / "again.csv")["size"] == 5
    assert [hit.person_id for hit in home.search("cases", cohort_definition_id=exported).similar_patients] == ["plain"]
    assert [(g["name"], g["persons"]) for g in cohort(home, "profile", exported)["genders"]] == [("Female", 5)]
    assert "OMOP" in refusal(home, "outcomes", exported)


def test_ids_start_where_the_setting_says_and_pass_over_the_sources_own(tmp_path):
    home = c.add_clinic(Home(tmp_path / "home", first_cohort_id=c.DIAGNOSED), c.write_csv(tmp_path / "cdm"))
    assert export(home, "Low")["cohort_definition_id"] == c.DIAGNOSED + 1


def test_a_cohort_stored_in_the_first_format_opens_whole():
    stored = Members.from_bytes(Path(__file__).with_name("format_1.npz").read_bytes())
    assert [column.tolist() for column in stored] == [[c.HUGE, -7], [18262, -(2**31)], [18362, 5], [0.75, 0.5], [1, 2]]


def test_a_cohort_from_a_newer_release_is_refused():
    np.savez(file := io.BytesIO(), format=2)
    with pytest.raises(ConflictError, match="newer Likemine"):
        Members.from_bytes(file.getvalue())

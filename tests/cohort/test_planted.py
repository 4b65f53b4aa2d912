"""What the synthetic source planted is found again."""

from bisect import bisect_right

import duckdb
import numpy as np
import pytest

from likemine_extraction.synthetic import SEQUENCED_COHORT_ID
from tests.cohort.clinic import cohort

YEAR = 365.25
BANDS = ["death_hazard < 0.1", "0.1 <= death_hazard < 0.25", "death_hazard >= 0.25"]


@pytest.fixture(scope="module")
def sequenced(planted_cdm):
    """Each sequenced person with the hazards of their subtype."""
    return duckdb.sql(f"""
        SELECT subject_id AS person_id, d.*, EXISTS (
            FROM '{planted_cdm}/drug_exposure/*.parquet' e
            JOIN '{planted_cdm}/concept_ancestor.parquet' ON descendant_concept_id = drug_concept_id
            WHERE e.person_id = subject_id AND ancestor_concept_id = targeted_concept_id) AS targeted
        FROM '{planted_cdm}/cohort/*.parquet' JOIN '{planted_cdm}/subtypes.csv' ON person_id = subject_id
        JOIN '{planted_cdm}/subtype_definitions.csv' d USING (subtype)
        WHERE cohort_definition_id = {SEQUENCED_COHORT_ID}""").df()


def outcomes_of(home, persons, tmp_path, *options):
    persons.person_id.to_csv(tmp_path / "ids.csv", index=False)
    uploaded = cohort(home, "upload", "demo", tmp_path / "ids.csv")["cohort_definition_id"]
    return cohort(home, "outcomes", uploaded, "--feature-set", "at-sequencing", *options)


def death_hazards(persons):
    return (persons.death_hazard * np.where(persons.targeted, persons.targeted_hazard_ratio, 1)).to_numpy()


def assert_follows(curve, truth):
    """Within 1.5 times the 95% band, which is about three standard errors."""
    for years in (0.5, 1, 2, 4):
        at = bisect_right(curve["days"], years * YEAR) - 1
        reach = 0.75 * (curve["upper"][at] - curve["lower"][at])
        assert reach < 0.1
        assert curve["estimate"][at] == pytest.approx(truth(years).mean(), abs=reach)


@pytest.mark.parametrize("chosen", BANDS)
def test_survival_follows_the_planted_hazards(planted, sequenced, tmp_path, chosen):
    persons = sequenced.query(chosen)
    [group] = outcomes_of(planted, persons, tmp_path)["groups"]
    assert group["persons"] == len(persons)
    assert_follows(group["curve"], lambda years: np.exp(-death_hazards(persons) * years))


def test_progression_follows_its_hazard_with_death_competing(planted, sequenced, tmp_path):
    persons = sequenced.query("death_hazard >= 0.2")
    [group] = outcomes_of(planted, persons, tmp_path, "--outcome", persons.progression_concept_id.iloc[0])["groups"]
    progression = persons.progression_hazard.to_numpy()
    either = progression + death_hazards(persons)
    assert_follows(group["curve"], lambda years: progression / either * (1 - np.exp(-either * years)))


def test_targeted_therapy_halves_the_hazard(planted, sequenced, tmp_path):
    """Among persons of like risk: over all subtypes at once, the frail die first and the ratio drifts towards 1."""
    drug_class = sequenced.targeted_concept_id.min() - 1
    observed = expected = 0
    for band in BANDS:
        persons = sequenced.query(band)
        outcomes = outcomes_of(planted, persons, tmp_path, "--treatment", drug_class)
        targeted, others = outcomes["groups"]
        assert targeted["persons"] == persons.targeted.sum()
        assert outcomes["log_rank"]["p_value"] < 0.05
        observed += targeted["events"]
        expected += others["events_per_year"] * targeted["person_years"]
    assert observed / expected == pytest.approx(0.5, abs=0.1)


def test_a_profile_finds_a_subtypes_gene_and_agrees_with_plain_sql(planted, planted_cdm):
    profile = cohort(planted, "profile", 2, "--source", "demo", "--against", 3)
    assert profile["over_represented"]["genomics"][0]["concept_id"] == "EGFR"
    assert profile["under_represented"]["genomics"][0]["concept_id"] == "BRAF"

    def both_sides(values):
        """A query's `value` for each member of the two cohorts who has one."""
        joined = f"FROM '{planted_cdm}/cohort/*.parquet' JOIN ({values}) ON person_id = subject_id"
        return [duckdb.sql(f"{joined} WHERE cohort_definition_id = {key}").df().value for key in (2, 3)]

    top = profile["over_represented"]["conditions"][0]
    ours, theirs = both_sides(f"""
        SELECT person_id, max((ancestor_concept_id = {top["concept_id"]})::int) AS value
        FROM '{planted_cdm}/person/*.parquet' LEFT JOIN '{planted_cdm}/condition_occurrence/*.parquet' USING (person_id)
        LEFT JOIN (FROM '{planted_cdm}/concept_ancestor.parquet' WHERE min_levels_of_separation <= 3)
        ON descendant_concept_id = condition_concept_id GROUP BY 1""")
    ours, theirs = ours.fillna(0), theirs.fillna(0)
    assert (top["persons"], top["reference_persons"]) == (ours.sum(), theirs.sum())
    assert top["smd"] == pytest.approx(
        (ours.mean() - theirs.mean()) / np.sqrt((ours.var(ddof=0) + theirs.var(ddof=0)) / 2)
    )

    lab = profile["labs"][0]
    ours, theirs = both_sides(f"""
        SELECT person_id, arg_max(value_as_number, (measurement_date, value_as_number)) AS value
        FROM '{planted_cdm}/measurement/*.parquet' WHERE measurement_concept_id = {lab["concept_id"]} GROUP BY 1""")
    assert (lab["persons"], lab["mean"], lab["reference_sd"]) == pytest.approx((len(ours), ours.mean(), theirs.std()))
    assert lab["smd"] == pytest.approx((ours.mean() - theirs.mean()) / np.sqrt((ours.var() + theirs.var()) / 2))

    ours, _ = both_sides(f"""
        SELECT person_id, year(observation_period_end_date) - year_of_birth AS value
        FROM '{planted_cdm}/person/*.parquet' JOIN '{planted_cdm}/observation_period/*.parquet' USING (person_id)""")
    assert profile["age"]["mean"] == pytest.approx(ours.mean())
    assert {band["label"]: band["persons"] for band in profile["age_bands"]}["60–69"] == ours.between(60, 69).sum()
    assert {gender["name"] for gender in profile["genders"]} == {"Female", "Male"}
    assert len(profile["coverage"]) == 6


def test_a_cohort_of_everybody_differs_from_the_source_in_nothing(planted):
    profile = cohort(planted, "profile", SEQUENCED_COHORT_ID, "--source", "demo", "--feature-set", "at-sequencing")
    assert profile["persons"] == profile["reference_persons"]
    assert not any(profile["over_represented"].values())
    assert [lab["smd"] for lab in profile["labs"]] == pytest.approx(
        [0] * 51, abs=1e-9
    )  # The panel, and the pinned marker.

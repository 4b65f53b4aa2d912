import duckdb
import pytest

from likemine_extraction.synthetic import EXAMPLE_PERSON_ID, TUMOUR_MARKER_ID, write_cdm, writing

PERSONS = 2000
EVENTS = {
    "condition_occurrence": ("condition_concept_id", "condition_start_date"),
    "drug_exposure": ("drug_concept_id", "drug_exposure_start_date"),
    "procedure_occurrence": ("procedure_concept_id", "procedure_date"),
    "measurement": ("measurement_concept_id", "measurement_date"),
}


def opened(folder):
    """Gives a function from a query to its first row. Tables go by their names, and `event` holds all events."""
    connection = duckdb.connect()
    for path in folder.iterdir():
        connection.sql(f"CREATE VIEW {path.stem} AS FROM '{path / '*.parquet' if path.is_dir() else path}'")
    tables = (
        f"SELECT person_id, {concept} AS concept_id, {day} AS day FROM {t}" for t, (concept, day) in EVENTS.items()
    )
    connection.sql(f"CREATE VIEW event AS {' UNION ALL '.join(tables)}")
    return lambda query: connection.sql(query).fetchall()[0]


@pytest.fixture(scope="module")
def ask(synthetic_cdm):
    return opened(synthetic_cdm)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_records_have_the_stated_shape(ask, demo_home):
    snapshot = demo_home.snapshot("demo")
    conditions, drugs, procedures = snapshot.concept_sets.values()
    per_person = [
        ask("SELECT count(*) FROM event")[0] / PERSONS,
        conditions.recorded.lengths().mean(),
        drugs.sizes.mean(),
        procedures.sizes.mean(),
        snapshot.labs.slots.lengths().mean(),
    ]
    assert per_person == pytest.approx([250, 25, 12, 15, 16], rel=0.06)
    assert conditions.sizes.mean() > 200
    assert ask("SELECT count(*) FROM concept WHERE domain_id = 'Condition'")[0] == pytest.approx(25_000, rel=0.06)


def test_frequencies_and_record_lengths_have_heavy_tails(ask, tmp_path):
    skew = "SELECT max(n) / median(n) FROM (SELECT count(*) AS n FROM condition_occurrence GROUP BY {})"
    assert ask(skew.format("condition_concept_id"))[0] > 500
    assert ask(skew.format("person_id"))[0] > 5
    write_cdm(tmp_path, 500, flat=True)
    assert opened(tmp_path)(skew.format("condition_concept_id"))[0] < 100


def test_concepts_have_distinct_names_and_most_conditions_several_parents(ask):
    assert ask("SELECT count(*) FROM event ANTI JOIN concept USING (concept_id)") == (0,)
    assert ask("SELECT count(*) - count(DISTINCT concept_name) FROM concept") == (0,)
    parents = """SELECT count(*) AS n FROM concept JOIN concept_ancestor ON descendant_concept_id = concept_id
                 WHERE domain_id = 'Condition' AND min_levels_of_separation = 1 GROUP BY concept_id"""
    assert ask(f"SELECT median(n) FROM ({parents})")[0] > 1


def test_every_event_lies_inside_its_persons_observation(ask):
    outside = "day NOT BETWEEN observation_period_start_date AND observation_period_end_date"
    assert ask(f"SELECT count(*) FROM event JOIN observation_period USING (person_id) WHERE {outside}") == (0,)


def test_a_source_cohort_holds_one_subtype(ask):
    joined = "cohort JOIN subtypes ON person_id = subject_id WHERE cohort_definition_id < 1000"
    assert ask(f"SELECT bool_and(subtype = cohort_definition_id), count(DISTINCT subtype) FROM {joined}") == (True, 8)


def test_the_tumour_marker_misses_the_panel(ask, demo_home):
    assert ask(f"SELECT concept_name FROM concept WHERE concept_id = {TUMOUR_MARKER_ID}") == (
        "Carcinoembryonic antigen",
    )
    assert TUMOUR_MARKER_ID not in [test.concept_id for test in demo_home.snapshot("demo").labs.panel]


@pytest.mark.parametrize(("persons", "seed"), [(1, 0), (3, 1), (40, 2)])
def test_the_example_person_has_a_pathogenic_variant_at_any_size_and_seed(tmp_path, persons, seed):
    write_cdm(tmp_path, persons, seed)
    found = f"FROM genomic_variants WHERE person_id = {EXAMPLE_PERSON_ID} AND hgvs_p = 'p.G12C'"
    assert opened(tmp_path)(f"SELECT gene_symbol, clinvar_significance {found}") == ("KRAS", "Pathogenic")


def test_shards_continue_each_others_ids(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "SHARD_PERSONS", 20)
    write_cdm(tmp_path, 50)
    ask = opened(tmp_path)
    assert ask("SELECT count(DISTINCT person_id) FROM person JOIN subtypes USING (person_id)") == (50,)
    assert ask("SELECT count(*) - count(DISTINCT measurement_id) FROM measurement") == (0,)


def test_the_seed_settles_every_byte_and_a_used_folder_is_left_alone(home, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert home.cli("synth", tmp_path / name, "--persons", 30, "--seed", seed).status == 0
    assert "is not empty" in home.cli("synth", tmp_path / "a", "--persons", 5).stderr
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")

"""Ontologies, annotations and terms as they really arrive."""

import gzip

import numpy as np
import pytest

from likemine.api.search import ConceptQuery
from likemine.errors import InvalidRequestError, SourceError
from likemine.work.search import plan_concepts
from likemine_extraction.phenotypes.obo import read_obo
from tests.ontology.small import (
    CATALOGUE,
    EYE,
    LIVE_TERMS,
    MICROCEPHALY,
    MYOCLONIC,
    OBO,
    OLD_HPOA_HEADER,
    SEIZURE,
    TONIC,
    findings,
    hpoa,
    hpoa_row,
    profiles,
    written,
)

CLEAN = {"DECIPHER:4": [MICROCEPHALY], "OMIM:1": [MICROCEPHALY, TONIC], "OMIM:2": [EYE], "ORPHA:3": [EYE, MYOCLONIC]}


def ranked(home, *terms):
    found = home.search("diseases", profile={"phenotypes": list(terms)})
    return [(hit.person_id, hit.match_score) for hit in found.similar_patients], " ".join(found.metadata.warnings)


def test_an_ontology_loads_with_its_own_alt_id_a_nameless_obsolete_term_and_typedefs(obo):
    ontology = read_obo(obo)
    assert len(ontology.ids) == LIVE_TERMS
    assert ontology.withdrawn == {"HP:0009002": [EYE]}
    assert set(ontology.edges) == {"is_a", "part_of"}


@pytest.mark.parametrize("text", ["\ufeff" + OBO, OBO.replace("\n", "\r\n"), OBO.strip(), OBO.replace("\n\n", "\n")])
def test_an_ontology_saved_another_way_is_the_same(tmp_path, obo, text):
    assert read_obo(written(tmp_path, "other.obo", text)) == read_obo(obo)


def test_a_cycle_in_an_ontology_ends(tmp_path):
    ontology = read_obo(written(tmp_path, "c.obo", "[Term]\nid: A:1\nis_a: A:2\n\n[Term]\nid: A:2\nis_a: A:1\n"))
    assert ontology.closure()[0].values.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("hp.json", '{"graphs": []}', "not an ontology in OBO format"),
        ("empty.obo", "", r"no \[Term\] stanza"),
        ("cut.obo.gz", gzip.compress(OBO.encode(), mtime=0)[:100], "cannot be read"),
        ("wide.obo", OBO.encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_no_ontology_is_refused_by_name(tmp_path, name, content, cause):
    with pytest.raises(SourceError, match=f"{name}.*{cause}"):
        read_obo(written(tmp_path, name, content))


def test_a_catalogue_keeps_phenotypes_with_their_frequency_and_no_other_aspect(catalogue):
    snapshot = catalogue.snapshot("diseases")
    stored = snapshot.phenotypes
    assert profiles(snapshot) == CLEAN
    assert stored.frequency == pytest.approx([np.nan, 0.17, 0.75, 0.5, np.nan, np.nan], nan_ok=True)
    assert stored.examined.tolist() == [0, 0, 4, 0, 0, 0]
    assert findings(snapshot) == {"other_aspect": 1}


@pytest.mark.parametrize(
    "statement", [{"qualifier": "NOT"}, {"qualifier": "not"}, {"frequency": "0/7"}, {"frequency": "HP:0040285"}]
)
def test_an_absent_term_is_no_part_of_the_profile(tmp_path, build, statement):
    rows = [*CATALOGUE, hpoa_row("OMIM:2", SEIZURE, **statement)]
    snapshot = build("hpoa", written(tmp_path, "a.hpoa", hpoa(rows)))
    assert profiles(snapshot) == CLEAN
    assert snapshot.vocabulary.keys.take(snapshot.phenotypes.excluded.row(snapshot.row_of("OMIM:2"))) == [SEIZURE]
    assert findings(snapshot)["absent_term"] == 1


def test_counts_from_several_papers_are_pooled_and_an_impossible_one_is_reported(tmp_path, build):
    rows = [hpoa_row("OMIM:1", SEIZURE, frequency=count) for count in ("0/6", "1/1", "2/3")]
    snapshot = build("hpoa", written(tmp_path, "a.hpoa", hpoa([*rows, hpoa_row("OMIM:2", EYE, frequency="3/2")])))
    assert snapshot.phenotypes.frequency == pytest.approx([0.3, np.nan], nan_ok=True)
    assert snapshot.phenotypes.examined.tolist() == [10, 0]
    assert findings(snapshot) == {"absent_term": 1, "impossible_frequency": 1}


def test_a_count_that_a_spreadsheet_made_a_date_is_refused(tmp_path, build):
    with pytest.raises(SourceError, match=r"OMIM:1 is '02-Jan'.*Spreadsheets"):
        build("hpoa", written(tmp_path, "a.hpoa", hpoa([hpoa_row("OMIM:1", SEIZURE, frequency="02-Jan")])))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("old.hpoa", hpoa(CATALOGUE, OLD_HPOA_HEADER)),
        ("phenotype.hpoa.gz", gzip.compress(hpoa(CATALOGUE).encode(), mtime=0)),
        ("sheet.csv", hpoa(CATALOGUE).replace("\t", ";").replace("\n", "\r\n\r\n").lower()),
        ("turned.tsv", "\n".join("\t".join(line.split("\t")[::-1]) for line in hpoa(CATALOGUE).split("\n"))),
        (
            "2019.hpoa",
            "#DB\tDB_Object_ID\tDB_Name\tHPO_ID\tAspect\n"
            + "".join("\t".join([*row[0].split(":"), row[1], row[3], row[10]]) + "\n" for row in CATALOGUE),
        ),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_annotations_are_read_by_column_name(tmp_path, build, name, content):
    assert profiles(build("hpoa", written(tmp_path, name, content))) == CLEAN


def test_obsolete_and_unknown_terms_in_annotations_are_mapped_or_reported(tmp_path, build):
    rows = [hpoa_row("OMIM:1", term) for term in ("HP:0002279", "HP:0009001", "HP:0009002")]
    snapshot = build("hpoa", written(tmp_path, "a.hpoa", hpoa([*rows, hpoa_row("OMIM:2", "HP:7777777")])))
    assert profiles(snapshot) == {"OMIM:1": [MICROCEPHALY, SEIZURE]}
    assert findings(snapshot) == {"mapped_term": 2, "unknown_term": 2, "no_terms": 1}


def test_annotations_for_another_ontology_are_refused(tmp_path, build):
    with pytest.raises(SourceError, match=r"no usable term of small\.obo.*GO:0008150"):
        build("associations", written(tmp_path, "go.tsv", "gene\tterm\nTP53\tGO:0008150\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pairs.tsv", f"A\t{SEIZURE}\nA\t{EYE}\nB\t{EYE}\n"),
        ("cells.csv", f'Cohort of 2025\n\nPatient ID,HPO terms\nA,"{SEIZURE}; {EYE}"\nB,Eye abnormality\n'),
        (
            "genes_to_phenotype.txt",
            "ncbi_gene_id\tgene_symbol\thpo_id\thpo_name\tfrequency\tdisease_id\n"
            f"A\tG1\t{SEIZURE}\tSeizure\t-\tOMIM:1\nA\tG1\t{EYE}\tEye\t1/2\tOMIM:2\nB\tG2\t{EYE}\tEye\t-\tOMIM:1\n",
        ),
    ],
    ids=["headerless", "spreadsheet", "genes"],
)
def test_association_tables_of_several_shapes(tmp_path, build, name, content):
    assert profiles(build("associations", written(tmp_path, name, content))) == {"A": [EYE, SEIZURE], "B": [EYE]}


def test_a_third_column_without_a_header_is_not_guessed_at(tmp_path, build):
    with pytest.raises(SourceError, match="needs a header"):
        build("associations", written(tmp_path, "a.tsv", f"A\t{EYE}\tNOT\nA\t{SEIZURE}\t\n"))


def test_shares_in_any_notation_and_ids_that_look_alike(tmp_path, build):
    rows = ["patient;hpo_id;frequency", f"Zoë;{EYE};5E-01", f"Zoe\u0308;{SEIZURE};n/a", f"ZOË;{EYE};0,25"]
    snapshot = build("associations", written(tmp_path, "a.csv", "\n".join(rows)))
    assert profiles(snapshot) == {"ZOË": [EYE], "Zoë": [EYE, SEIZURE]}
    assert snapshot.phenotypes.frequency == pytest.approx([0.25, 0.5, np.nan], nan_ok=True)
    assert findings(snapshot) == {"similar_ids": 2}


def test_a_gaf_file_keeps_its_labels_and_drops_negated_rows(tmp_path, build):
    gaf = f"!gaf-version: 2.2\nDB\tP1\tTP53\tenables\t{EYE}\tPMID:1\nDB\tP1\tTP53\tNOT|enables\t{SEIZURE}\tPMID:1\n"
    snapshot = build("associations", written(tmp_path, "human.gaf", gaf))
    assert (profiles(snapshot), snapshot.labels_of([0])) == ({"DB:P1": [EYE]}, ["TP53"])


@pytest.mark.parametrize(
    "spelling",
    ["HP_0001250", "http://purl.obolibrary.org/obo/HP_0001250", "hp:0001250", "HP:0001250 - Seizure", " seizure "],
)
def test_a_term_spelled_another_way_is_the_same(catalogue, spelling):
    assert ranked(catalogue, spelling) == (ranked(catalogue, SEIZURE)[0], "")


@pytest.mark.parametrize(
    ("given", "current"), [("HP:0002279", SEIZURE), ("HP:0009001", MICROCEPHALY), ("fits", SEIZURE)]
)
def test_an_old_id_is_mapped_by_its_replacement_first_and_the_response_says_so(catalogue, given, current):
    hits, warnings = ranked(catalogue, given)
    assert hits == ranked(catalogue, current)[0]
    assert given in warnings
    assert current in warnings


@pytest.mark.parametrize("unusable", ["HP:0009002", "HP:7777777", "Epilepsy"])
def test_a_withdrawn_or_unknown_term_is_named_and_left_out(catalogue, unusable):
    hits, warnings = ranked(catalogue, unusable, TONIC)
    assert hits == ranked(catalogue, TONIC)[0]
    assert unusable in warnings
    with pytest.raises(InvalidRequestError, match=f"No usable term remains.*{unusable}"):
        ranked(catalogue, unusable)


@pytest.mark.parametrize(
    ("text", "term", "synonym"),
    [("seiz", SEIZURE, None), ("HEAD small", MICROCEPHALY, "Small head"), ("hp_0002069", TONIC, None)],
)
def test_concept_search_covers_labels_synonyms_and_ids(catalogue, text, term, synonym):
    first = catalogue.run(plan_concepts, ConceptQuery(source_id="diseases", q=text)).concepts[0]
    assert (first.concept_id, first.synonym) == (term, synonym)

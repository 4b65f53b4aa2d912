import json
import zipfile

import pytest

from likemine.errors import SourceError
from likemine.ontology.phenopacket import read_phenopacket
from tests.ontology.small import EYE, MICROCEPHALY, MYOCLONIC, SEIZURE, TONIC, findings, phenopacket, profiles, written

FINDING = {
    "interpretationStatus": "CAUSATIVE",
    "variantInterpretation": {
        "acmgPathogenicityClassification": "LIKELY_PATHOGENIC",
        "variationDescriptor": {
            "geneContext": {"symbol": "SCN1A"},
            "expressions": [{"syntax": "hgvs.p", "value": "NP_001159435.1:p.(Arg101Trp)"}],
        },
    },
}
ANN = phenopacket(
    "ann",
    [TONIC, MICROCEPHALY],
    [EYE],
    subject={"sex": "FEMALE", "timeAtLastEncounter": {"age": {"iso8601duration": "P11Y14M"}}},
    interpretations=[{"diagnosis": {"disease": {"id": "OMIM:1"}, "genomicInterpretations": [FINDING]}}],
)
PACKETS = {"ann": ANN, "bob": phenopacket("bob", [MYOCLONIC, MICROCEPHALY]), "cy": phenopacket("cy", [EYE])}
PROFILES = {"ann": [MICROCEPHALY, TONIC], "bob": [MICROCEPHALY, MYOCLONIC], "cy": [EYE]}


@pytest.fixture
def folder(tmp_path):
    for name, text in PACKETS.items():
        written(tmp_path, f"packets/{name}/case.json", text)
    return written(tmp_path, "packets/README.md", "Three cases").parent


def test_version_2_gives_terms_sex_age_genes_and_diagnosis(tmp_path):
    packet = read_phenopacket(written(tmp_path, "ann.json", ANN))
    assert (packet.id, packet.diseases) == ("ann", ["OMIM:1"])
    assert packet.profile.model_dump(exclude_defaults=True) == {
        "age": 12,
        "gender_concept_id": 8532,
        "variants": [{"gene_symbol": "SCN1A", "clinvar_significance": "LIKELY_PATHOGENIC", "hgvs_p": "p.Arg101Trp"}],
        "phenotypes": [TONIC, MICROCEPHALY],
        "excluded_phenotypes": [EYE],
    }


def test_version_1_in_snake_case_reads_negated_as_excluded(tmp_path):
    packet = {
        "subject": {"id": "old", "sex": "MALE", "age_at_collection": {"age": "P3Y"}},
        "phenotypic_features": [{"type": {"id": SEIZURE}}, {"type": {"id": EYE}, "negated": True}],
        "genes": [{"id": "NCBIGene:1", "symbol": "KCNQ2"}],
    }
    profile = read_phenopacket(written(tmp_path, "old.json", "\ufeff" + json.dumps(packet))).profile
    assert (profile.phenotypes, profile.excluded_phenotypes) == ([SEIZURE], [EYE])
    assert (profile.age, profile.gender_concept_id, profile.variants[0].gene_symbol) == (3, 8507, "KCNQ2")


def test_a_folder_a_zip_a_cohort_and_json_lines_give_the_same_patients(tmp_path, folder, build):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("__MACOSX/._ann.json", b"\0\5")
        for name, text in PACKETS.items():
            archive.writestr(f"cases/{name}.JSON", text)
    cohort = written(tmp_path, "cohort.json", json.dumps({"members": [*map(json.loads, PACKETS.values())]}))
    lines = written(tmp_path, "all.jsonl", "\n\n".join(PACKETS.values()))
    for location in (folder, tmp_path / "all.zip", cohort, lines):
        assert profiles(build("phenopackets", location)) == PROFILES


def test_a_patient_with_only_excluded_terms_stays_and_has_no_phenotypes(tmp_path, folder, build):
    written(folder, "dee.json", phenopacket("dee", [], [SEIZURE], subject={"sex": "MALE"}))
    snapshot = build("phenopackets", folder)
    assert profiles(snapshot) == PROFILES | {"dee": []}
    assert snapshot.summary.coverage == {"demographics": 2, "genomics": 1, "phenotypes": 3}
    assert findings(snapshot) == {"absent_term": 2, "no_phenotypes": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ANN, "ann/case.json and bad.json both hold"),
        (ANN[:-9], "bad.json is not a phenopacket in JSON"),
        ('{"name": "package"}', "bad.json.*neither a subject nor phenotypicFeatures"),
        ('{"phenotypicFeatures": ["HP:0001250"]}', "bad.json.*wrong type"),
        (phenopacket("x", [], [EYE]).replace("true", '"maybe"'), "bad.json.*excluded is 'maybe'"),
    ],
    ids=["repeated id", "cut short", "other JSON", "bare terms", "unclear exclusion"],
)
def test_a_bad_file_is_refused_by_name(folder, build, text, cause):
    written(folder, "bad.json", text)
    with pytest.raises(SourceError, match=cause):
        build("phenopackets", folder)


def test_patients_and_diseases_are_ranked_for_a_file_or_a_person_of_another_source(home, folder, obo, catalogue_file):
    for arguments in (["cases", folder, "--kind", "phenopackets"], ["diseases", catalogue_file, "--kind", "hpoa"]):
        assert home.cli("source", "add", *arguments, "--ontology", obo).status == 0
        assert home.cli("compute", arguments[0]).status == 0

    def hits(*arguments):
        found = home.cli("search", *arguments, "--json").json()["similar_patients"]
        return [(hit["person_id"], hit["match_score"]) for hit in found]

    by_file = hits("diseases", "--phenopacket", folder / "ann/case.json")
    assert by_file[0][0] == "OMIM:1"
    assert hits("diseases", "--person", "ann", "--seed-source", "cases") == by_file
    assert hits("diseases", "--terms", TONIC, MICROCEPHALY, "--excluded", EYE) == by_file
    # Ann's excluded eye finding does not draw Cy towards her.
    assert [key for key, _ in hits("cases", "--person", "ann", "--measure", "phenotypes=resnik_bma")] == ["bob", "cy"]

import json

import pytest

from likemine.api.evaluation import Case
from likemine.errors import SourceError
from likemine_cli.evaluation.files import read_cases, read_labels
from tests.ontology.small import phenopacket, written

A, B, C = "HP:0001250", "HP:0000252", "HP:0000478"
CASES = [Case(id="1", disease="OMIM:1", observed=[A, B], excluded=[C]), Case(id="2", disease="OMIM:2", observed=[C])]
RECORDS = [case.model_dump() for case in CASES]
PACKETS = [phenopacket(c.id, c.observed, c.excluded, diseases=[{"term": {"id": c.disease}}]) for c in CASES]


@pytest.mark.parametrize(
    "text",
    [
        "person_id,label\n1,early onset\n-2,late\n3,early onset\n4,\n",
        "\ufeffLabels\r\n\r\nSubtype;Subject ID;Note\r\nEarly  Onset;1.0;x\r\n;;\r\nLATE;-2;\r\nearly onset ;3;\r\n",
        "1\tearly onset\n-2\tlate\n3\tearly onset\n",
    ],
)
def test_label_files_as_people_save_them(tmp_path, text):
    assert read_labels(written(tmp_path, "labels.csv", text), False) == {"early onset": ["1", "3"], "late": ["-2"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("person_id,colour\n1,red\n", "label"),
        ("person_id,label\n1.5,a\n", "1.5"),
        ("person_id,label\n1,a\n,a\n", "no person id"),
        ("person_id,label\n1,\n", "no label"),
    ],
)
def test_a_faulty_label_file_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(SourceError, match=message):
        read_labels(written(tmp_path, "labels.csv", text), False)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cases.jsonl", "\ufeff" + "\r\n\r\n".join(json.dumps(record | {"note": 1}) for record in RECORDS)),
        ("cases.json", json.dumps(RECORDS, indent=2)),
        ("cases.jsonl", json.dumps(RECORDS, indent=2)),
        ("cases.json", "\n".join(map(json.dumps, RECORDS))),
        ("cases.jsonl", "\n".join(PACKETS)),
        ("cases.csv", f'id,disease,observed,excluded\n1,OMIM:1,"{A}, {B}",{C}\n2,OMIM:2,{C},\n'),
        ("cases.tsv", f"Case ID\tDiagnosis\tHPO terms\tExcluded\n1\tOMIM:1\t{A} {B}\t{C}\n2\tOMIM:2\t{C}\t\n"),
        ("cases.csv", f"id;disease;hpo_id;excluded\n1;OMIM:1;{A};no\n2;OMIM:2;{C};\n1;OMIM:1;{B};0\n1;;{C};TRUE\n"),
    ],
)
def test_case_files_as_people_save_them(tmp_path, name, text):
    assert read_cases(written(tmp_path, name, text)) == CASES


def test_a_folder_of_phenopackets_holds_cases(tmp_path):
    for number, packet in enumerate(PACKETS):
        written(tmp_path, f"{number}.json", packet)
    assert read_cases(tmp_path) == CASES


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("cases.jsonl", json.dumps(RECORDS[0]) + "\n{", "line 2"),
        ("cases.jsonl", '{"observed": []}', "case 1: disease"),
        ("cases.json", "[1]", "an object for each case"),
        ("cases.json", "", "no case"),
        ("cases.json", phenopacket("p", [A]), "no diagnosis"),
        ("cases.csv", f"id,disease,observed\n1,OMIM:1,{A}\n1,OMIM:2,{B}\n", "two diseases"),
    ],
)
def test_a_faulty_case_file_is_refused_with_the_cause(tmp_path, name, text, message):
    with pytest.raises(SourceError, match=message):
        read_cases(written(tmp_path, name, text))

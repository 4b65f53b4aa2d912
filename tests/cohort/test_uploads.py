import pytest

from likemine.api.cohorts import MAX_MEMBERS, MAX_UPLOAD_BYTES
from likemine.cohorts.uploads import read_id_list
from likemine.errors import InvalidRequestError, TooLargeError
from tests.cohort import clinic as c
from tests.cohort.clinic import cohort, members, refusal

IDS = ["17", "-204", "311"]


def read(text):
    return read_id_list(text if isinstance(text, bytes) else text.encode(), text_ids=False)


@pytest.mark.parametrize(
    "text",
    [
        "17\n-204\n311",
        "\ufeff17\r\n-204\r\n\r\n311\r\n\r\n",
        "17\r-204\r311\r",
        " 17 \n\t-204\n311\t\n",
        "17,\n-204,\n311,\n",
        "17,\n-204,\n311\n",
        "17, -204, 311\n",
        "17 -204 311",
        "('17', '-204', '311');",
        "[\n  17,\n  -204,\n  311\n]",
        '"17"\n"-204"\n"311"\n',
        "17.0\n-204.0\n311.0\n",
        "person_id\n17\n-204\nNA\n311\n",
        "Patient ID\n17\n-204\n311\n",
        "Responders, May 2024\n\nSUBJECT_ID;Note\n17;a\n;\n-204;b\n311;\n",
        "note\tperson_id\tid\na\t17\t1\nb\t-204\t2\nc\t311\t3\n",
        ",person_id\n0,17\n1,-204\n2,311\n",
        '"","x"\n"1",17\n"2",-204\n"3",311\n',
        "sep=;\nperson_id;score\n17;0,5\n-204;0,4\n311;0,3\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(text):
    listed = read(text)
    assert (listed.person_ids, listed.timing) == (IDS, "undated")


@pytest.mark.parametrize(
    "text",
    [
        "17,2020-01-31\n-204,2020-02-01\n311,2020-02-02\n",
        "id;Index date\n17;31.01.2020\n-204;01.02.2020\n311;02.02.2020\n",
        "cohort_definition_id,subject_id,cohort_start_date\n9,17,1/31/2020\n9,-204,2/1/2020 0:00\n9,311,2/2/2020\n",
    ],
)
def test_start_dates_are_index_dates(text):
    listed = read(text)
    assert (listed.person_ids, listed.timing, listed.start_days) == (IDS, "index_date", [18292, 18293, 18294])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("person_id\n", "holds no person id"),
        ("MRN\n17\n", "'MRN' is not a whole number"),
        ("17\n1.5\n", "'1.5' is not a whole number"),
        ("17\n4.61169E+18\n", "may have lost digits"),
        ("17,63\n204,58\n", "column headed person_id"),
        ("1,234\n", "could be one id or several"),
        ("id,index_date\n17,01/02/2020\n", "day first or month first"),
        ("id,index_date\n17,2020-01-02\n18,\n", "The person 18 has no start date"),
        ("id,index_date\n17,2020-01-02\n,2020-01-02\n", "no person id"),
        ("id,start_date,end_date\n17,2020-01-02,2020-01-01\n", "end date before the start date"),
        ("cohort_definition_id,subject_id\n1,17\n2,18\n", "one cohort at a time"),
        (b"PK\x03\x04 and so on", "Save the list as CSV"),
        ("17\n18\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        read(text)


def test_the_limits_are_stated():
    assert len(read("1\n" * MAX_MEMBERS).person_ids) == MAX_MEMBERS
    for text in ("1\n" * (MAX_MEMBERS + 1), "1," * (MAX_MEMBERS + 1)):
        with pytest.raises(TooLargeError, match="250,000 rows"):
            read(text)
    with pytest.raises(TooLargeError, match="32 MB"):
        read(b" " * (MAX_UPLOAD_BYTES + 1))


def test_unknown_and_repeated_ids_are_reported(clinic, tmp_path):
    (file := tmp_path / "Responders.txt").write_text(f"{c.HUGE}\n{c.HUGE - 1}\n-7\n999\n-7\n999\n0\n")
    uploaded = cohort(clinic, "upload", "clinic", file)
    assert (uploaded["name"], uploaded["size"], uploaded["repeated"]) == ("Responders", 2, 1)
    assert (uploaded["unknown"], uploaded["unknown_ids"]) == (3, [str(c.HUGE - 1), "999", "0"])
    assert list(members(clinic, uploaded["cohort_definition_id"])) == ["-7", str(c.HUGE)]
    assert f"3 unknown: {c.HUGE - 1}, 999, 0" in clinic.cli("cohort", "upload", "clinic", file).stdout

    file.write_text("998\n999\n")
    assert "None of the ids is in the source" in refusal(clinic, "upload", "clinic", file)

"""Files as people, spreadsheets and pipelines save them give the clean result, or a message that names the cause."""

import csv
import gzip
import shutil
import zipfile
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from likemine.cdm import folders
from likemine.errors import TooLargeError
from tests.extraction import cdms
from tests.extraction.cdms import CLEAN, as_arrow, read, refusal, write_csv


def on(kind, spell):
    return lambda value: spell(value) if isinstance(value, kind) else value


SPELLINGS = {
    "upper case": {"name": str.upper},
    "semicolons and decimal commas": {"delimiter": ";", "cell": on(float, lambda x: str(x).replace(".", ","))},
    "tabs": {"delimiter": "\t"},
    "pipes, all quoted": {"delimiter": "|", "quoting": csv.QUOTE_ALL},
    "ids as floats": {"cell": on(int, float)},
    "timestamps": {"cell": on(date, lambda d: f"{d} 00:00:00")},
    "timestamps with a zone": {"cell": on(date, lambda d: f"{d}T23:30:00-05:00")},
    "unpadded dates": {"cell": on(date, lambda d: f"{d.year}-{d.month}-{d.day}")},
    "compact dates": {"cell": on(date, lambda d: f"{d:%Y%m%d}")},
    "day first": {"cell": on(date, lambda d: f"{d:%d.%m.%Y}")},
    "month first": {"cell": on(date, lambda d: f"{d.month}/{d.day}/{d.year} 12:00 AM")},
    "month names": {"cell": on(date, lambda d: f"{d:%d%b%Y}".upper())},
    "NULL": {"cell": on(type(None), lambda _: "NULL")},
    "NA": {"cell": on(type(None), lambda _: "NA")},
    "padding": {"cell": lambda value: f" {'' if value is None else value} "},
}
EDITS = {
    "a BOM": lambda text: "\ufeff" + text,
    "a title": lambda text: "Export of 3 May, all sites\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n", 2) + " \n",
    "more columns": lambda text: "".join(f"x,{line},\n" for line in text.splitlines()),
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings(sources, tmp_path, clean, spelling):
    assert read(sources, write_csv(tmp_path, CLEAN, **SPELLINGS[spelling])) == clean


@pytest.mark.parametrize("edit", EDITS)
def test_other_layouts(sources, tmp_path, clean, edit):
    for file in write_csv(tmp_path, CLEAN).iterdir():
        file.write_text(EDITS[edit](file.read_text("utf-8")), "utf-8")
    assert read(sources, tmp_path) == clean


def test_optional_columns_may_be_absent(sources, tmp_path):
    write_csv(tmp_path, {"person": cdms.people(10)})
    rows = "".join(f"{person},4,2020-01-01,{person}\n" for person in range(1, 11))
    (tmp_path / "measurement.csv").write_text(
        f"person_id,measurement_concept_id,measurement_date,value_as_number\n{rows}"
    )
    (tmp_path / "genomic_variants.csv").write_text("person_id,gene_symbol,clinvar_significance\n3,KRAS,VUS\n")
    person = read(sources, tmp_path)["persons"][3]
    assert (person["labs"], person["genes"]) == ({(4, 0): 3}, {"KRAS": 1})


def test_row_ids_that_are_not_numbers_do_no_harm(sources, tmp_path, clean):
    rows = [(*row[:3], f"row-{row[3]}") for row in CLEAN["condition_occurrence"]]
    assert read(sources, write_csv(tmp_path, CLEAN | {"condition_occurrence": rows})) == clean


def test_an_athena_vocabulary_in_another_folder(sources, tmp_path, clean):
    cdm = write_csv(tmp_path / "cdm", {table: rows for table, rows in CLEAN.items() if "concept" not in table})
    (athena := tmp_path / "athena").mkdir()
    concepts = [(5, '"An unclosed quote', "Disorder"), *CLEAN["concept"], (6, 'Needle 5" long', "Device")]
    for table, rows in {"concept": concepts, "concept_ancestor": CLEAN["concept_ancestor"]}.items():
        lines = [[*cdms.HEADERS[table].split(), "valid_start_date"], *([*row, 20240131] for row in rows)]
        text = "".join("\t".join(map(str, line)) + ("\r\n" if at % 2 else "\n") for at, line in enumerate(lines))
        (athena / f"{table.upper()}.csv").write_bytes(text.encode())
    assert read(sources, cdm, vocabulary=athena) == clean
    assert read(sources, cdm, vocabulary=shutil.make_archive(athena, "zip", athena)) == clean


def test_a_zip_with_its_tables_one_folder_down_and_junk_beside_them(sources, tmp_path, clean):
    write_csv(tmp_path / "all" / "export 2024", CLEAN)
    junk = tmp_path / "all" / "__MACOSX" / "export 2024"
    junk.mkdir(parents=True)
    for name in ("._person.csv", "person.csv"):
        (junk / name).write_bytes(b"\0\5\26\7")
    assert read(sources, tmp_path / "all") == clean
    assert read(sources, shutil.make_archive(tmp_path / "cdm", "zip", tmp_path / "all")) == clean


def test_shards_are_joined_by_column_name(sources, tmp_path, clean):
    for table, rows in CLEAN.items():
        folder = write_csv(tmp_path / table, {table: rows[:1]})
        (folder / "000.csv.gz").write_bytes(gzip.compress((folder / f"{table}.csv").read_bytes()))
        (folder / f"{table}.csv").unlink()
        rest = as_arrow(table, rows[1:])
        pq.write_table(rest.select(rest.column_names[::-1]), folder / "part-001.snappy.parquet")
        (folder / "_SUCCESS").touch()
    assert read(sources, tmp_path) == clean


@pytest.mark.parametrize("packing", ["file", "folder", "zip"])
def test_variants_from_a_table_of_their_own(sources, tmp_path, clean, packing):
    cdm = write_csv(tmp_path / "cdm", CLEAN | {"genomic_variants": [(5, "EGFR", "Pathogenic")]})
    folder = write_csv(tmp_path / "lab", {"genomic_variants": CLEAN["genomic_variants"]})
    file = (folder / "genomic_variants.csv").rename(folder / "panel results.csv")
    location = {"file": file, "folder": folder, "zip": shutil.make_archive(folder, "zip", folder)}[packing]
    assert read(sources, cdm, variants=location) == clean


def test_64_bit_and_negative_ids_are_exact(sources, tmp_path):
    ids = [-(2**63), -5, 0, 2**53 + 1, 2**63 - 1]
    events = [(person, 2**53 + 1 + at, "2020-01-01") for at, person in enumerate(ids)]
    found = read(sources, write_csv(tmp_path, {"person": [(key, 1970, 1) for key in ids], "drug_exposure": events}))
    assert {person: found["persons"][person]["drugs"] for person in ids} == {row[0]: {row[1]} for row in events}


@pytest.mark.parametrize(
    ("rows", "told"),
    [
        ([(1.5, 5, "2020-01-01")], "column person_id: '1.5' is not a whole number"),
        ([("9.007199254740994E+15", 5, "2020-01-01")], "column person_id: '9.007199254740994E+15' was stored as"),
        ([("1.23457E+12", 5, "2020-01-01")], "may have lost digits"),
        ([(2**63, 5, "2020-01-01")], "does not fit in 64 bits"),
        ([(1, "J45.9", "2020-01-01")], "column drug_concept_id: 'J45.9'"),
        ([(1, 5, "01/02/2020"), (1, 5, "03/04/2020")], "'01/02/2020' could be either day first or month first"),
        ([(1, 5, "13/02/2020"), (1, 5, "02/13/2020")], "not written like the column's others"),
        ([(1, 5, "31/01/20")], "'31/01/20' is not a date"),
        ([(1, 5, "2020-02-30")], "'2020-02-30' is not a date"),
        ([(1, 5, 43831)], "could count days from 1900 or from 1970"),
        ([(1, 5, "2020-01-01", "more")], "a row of 4 fields where the header has 3"),
    ],
)
def test_a_value_that_cannot_be_read_is_named_with_its_file(sources, tmp_path, rows, told):
    message = refusal(sources, write_csv(tmp_path, CLEAN | {"drug_exposure": rows}))
    assert message.startswith("drug_exposure.csv")
    assert told in message


@pytest.mark.parametrize(("value", "told"), [(1.5, "is not a whole number"), (2.0**53, "may have lost digits")])
def test_float_ids_in_parquet_must_be_exact(sources, tmp_path, value, told):
    pq.write_table(as_arrow("person", [(1.0, 1970.0, 1.0), (value, 1970.0, 1.0)]), tmp_path / "person.parquet")
    message = refusal(sources, tmp_path)
    assert f"person.parquet, column person_id: '{value}'" in message
    assert told in message


@pytest.mark.parametrize(
    ("file", "data", "told"),
    [
        ("person.csv", b"1,1970,8532,8527\n", "person.csv has no header with person_id"),
        ("person.csv", b"person_id,year_of_birth,gender_concept_id\n", "person has no rows"),
        ("death.csv", b"person_id,cause\n1,2\n", "death.csv has no column death_date"),
        ("death.csv", b"person_id,death_date,PERSON_ID\n", "the column person_id more than once"),
        ("death.csv", "person_id,death_date\n".encode("utf-16"), "is not UTF-8 text"),
        (
            "concept.csv",
            "concept_id,concept_name,concept_class_id\n1,Mé,x\n".encode("latin-1"),
            "save the file as UTF-8",
        ),
        ("concept.csv", b'concept_id,concept_name,concept_class_id\n1,"a,x\n2,b,x\n3,c",x\n', "is not closed"),
        ("death.parquet", b"PAR1", "is there more than once"),
        ("cohort_definition.parquet", b"PAR1 cut short", "cohort_definition.parquet cannot be read"),
        (
            "cohort_definition.csv.gz",
            gzip.compress(b"cohort_definition_id\n" * 99, mtime=0)[:-9],
            ".csv.gz cannot be read",
        ),
        ("cohort_definition.xlsx", b"PK", "cohort_definition.xlsx is not a CSV or Parquet file"),
        ("genomic_variants.csv", b"person_id,gene,clinvar_significance\n1,9-Sep,VUS\n", "'9-Sep' is a date"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(sources, tmp_path, file, data, told):
    (write_csv(tmp_path, CLEAN) / file).write_bytes(data)
    assert told in refusal(sources, tmp_path)


def test_a_table_whose_only_row_is_its_header_is_empty(sources, tmp_path):
    write_csv(tmp_path, {"person": CLEAN["person"]})
    pq.write_table(pa.table({"column0": ["PERSON_ID"], "column1": ["DEATH_DATE"]}), tmp_path / "death.parquet")
    assert ("death", "empty_table") in cdms.findings(sources.snapshot(cdms.extract(sources, tmp_path)))


def test_a_zip_that_unpacks_past_the_limit_is_refused_unread(sources, tmp_path):
    with zipfile.ZipFile(tmp_path / "cdm.zip", "w") as archive:
        archive.writestr("person.csv", "person_id")
        archive.getinfo("person.csv").file_size = folders.MOST_UNPACKED_BYTES + 1
    with pytest.raises(TooLargeError, match="unpacks to more than 50 GB"):
        cdms.extract(sources, tmp_path / "cdm.zip")

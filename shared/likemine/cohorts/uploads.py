"""A list of person ids as people save it: bare, under a header, with dates, or as one of our own downloads."""

import codecs
import re

import pyarrow as pa
import pyarrow.compute as pc

from likemine.api.cohorts import MAX_MEMBERS, MAX_UPLOAD_BYTES, Timing
from likemine.errors import InvalidRequestError, SourceError, TooLargeError
from likemine.snapshot.timeline import NO_DATE
from likemine.spreadsheet import from_text
from likemine.tabular import Column, Kind, collect, read_batches
from likemine.work.cohorts import Listed

START = Column("cohort_start_date", Kind.DATE, required=False, aliases=("index_date", "start_date"))
END = Column("cohort_end_date", Kind.DATE, required=False, aliases=("end_date",))
# R heads a bare vector with x.
_ID_NAMES = ("subject_id", "patient_id", "person_ids", "subject_ids", "patient_ids", "person", "patient", "id", "x")
_OTHERS = [START, END, Column("timing", required=False), Column("cohort_definition_id", required=False)]
_PUNCTUATION = bytes.maketrans(b",;'\"[]()", b" " * 8)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_id_list(file: bytes, *, text_ids: bool) -> Listed:
    if len(file) > MAX_UPLOAD_BYTES:
        raise TooLargeError(f"The file is over the limit of {MAX_UPLOAD_BYTES >> 20} MB.")
    if file.startswith(_WORKBOOKS):
        raise InvalidRequestError("The file is a workbook or a zip. Save the list as CSV or plain text.")
    table = _read(
        _one_to_a_line(file), [Column("person_id", Kind.TEXT if text_ids else Kind.ID, aliases=_ID_NAMES), *_OTHERS]
    )
    if not len(table):
        raise InvalidRequestError("The file holds no person id.")
    if table["person_id"].null_count:
        raise InvalidRequestError(f"{table['person_id'].null_count} rows of the file have values but no person id.")
    if len(pc.unique(table["cohort_definition_id"].drop_null())) > 1:
        raise InvalidRequestError("The file holds several values of cohort_definition_id. Upload one cohort at a time.")
    return listed_in(table)


def listed_in(table: pa.Table) -> Listed:
    """From typed columns: person_id, START, END and perhaps timing."""
    timing = _timing(table)
    person_ids = from_text(table["person_id"].cast(pa.string())).to_pylist()
    if timing != "index_date":
        return Listed(person_ids=person_ids, timing=timing)
    starts, ends = (table[column.name].cast(pa.int32()).fill_null(NO_DATE).to_numpy() for column in (START, END))
    for faulty, fault in (
        (starts == NO_DATE, "has no start date, though others have one"),
        ((ends != NO_DATE) & (ends < starts), "has an end date before the start date"),
    ):
        if faulty.any():
            raise InvalidRequestError(f"The person {person_ids[faulty.argmax()]} {fault}.")
    return Listed(person_ids=person_ids, timing=timing, start_days=starts.tolist(), end_days=ends.tolist())


def _one_to_a_line(file: bytes) -> bytes:
    """Numbers pasted from SQL, JSON or an e-mail. Several lines with several numbers each are a table, and stay one."""
    text = file.removeprefix(codecs.BOM_UTF8).strip()
    if re.fullmatch(rb"\d{1,3}(,\d{3})+", text):
        raise InvalidRequestError(f"{text[:40].decode()} could be one id or several. Put each id on a line of its own.")
    bare = text.translate(_PUNCTUATION).strip()
    if re.search(rb"[^\d\s-]", bare) or (re.search(rb"[\r\n]", bare) and re.search(rb"\d[ \t]+[\d-]", bare)):
        return file
    return b"\n".join(bare.split(maxsplit=MAX_MEMBERS + 1)[: MAX_MEMBERS + 1])


def _read(file: bytes, columns: list[Column]) -> pa.Table:
    batches, rows = [], 0
    try:
        for batch in read_batches(file, columns, header_optional=True):
            batches.append(batch)
            if (rows := rows + len(batch)) > MAX_MEMBERS:
                raise TooLargeError(f"The file is over the limit of {MAX_MEMBERS:,} rows.")
    except SourceError as error:
        advice = "A list has one id on each line, or a column headed person_id."
        raise InvalidRequestError(f"{error}. {advice}") from None
    return collect(batches, columns)


def _timing(table: pa.Table) -> Timing:
    """A download says what its dates mean. Any other start date is an index date."""
    stated = pc.utf8_lower(pc.unique(table["timing"])).to_pylist() if "timing" in table.column_names else []
    if "whole_record" in stated:
        return "whole_record"
    return "undated" if "undated" in stated or table[START.name].null_count == len(table) else "index_date"

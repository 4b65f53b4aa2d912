"""A cohort's members, a page at a time or as one CSV file."""

import io

import pyarrow as pa
import pyarrow.csv

from likemine.access import Caller
from likemine.api.cohorts import CohortAddress, Member, MemberPage, Page
from likemine.cohorts.catalogue import read_members
from likemine.cohorts.members import Members
from likemine.snapshot.timeline import NO_DATE, Days
from likemine.spreadsheet import as_text
from likemine.workspace import Workspace


def member_page(workspace: Workspace, caller: Caller, address: CohortAddress, page: Page) -> MemberPage:
    members, _ = read_members(workspace, caller, address, "list-members")
    start = max(page.cursor or 0, 0)
    stop = start + page.limit
    rows = _table(members.take(slice(start, stop))).to_pylist()
    return MemberPage(
        members=[Member(**row | {"person_id": str(row["person_id"])}) for row in rows],
        next_cursor=str(stop) if stop < members.size else None,
    )


def members_csv(workspace: Workspace, caller: Caller, address: CohortAddress) -> bytes:
    """The file carries the cohort's timing, so that uploading it cannot give a whole-record cohort a time zero."""
    members, timing = read_members(workspace, caller, address, "download-cohort")
    table = _table(members).append_column("timing", pa.repeat(timing, members.size))
    if pa.types.is_string(table["person_id"].type):
        table = table.set_column(0, "person_id", as_text(table["person_id"]))
    file = io.BytesIO()
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(quoting_header="none"))
    return file.getvalue()


def as_dates(days: Days) -> pa.Array:
    return pa.array(days, pa.date32(), mask=days == NO_DATE)


def _table(members: Members) -> pa.Table:
    return pa.table(
        {
            "person_id": members.person_id,
            "cohort_start_date": as_dates(members.start_day),
            "cohort_end_date": as_dates(members.end_day),
            "score": pa.array(members.score, from_pandas=True),
        }
    )

"""Users' tables, read into exact ids, dates and numbers, or refused with the file, column and value at fault.

>>> columns = [Column("person_id", Kind.ID), Column("seen", Kind.DATE)]
>>> read_table(b"Person ID;Seen\\n7.0;31.01.2024\\n", columns).to_pylist()
[{'person_id': 7, 'seen': datetime.date(2024, 1, 31)}]
"""

from likemine.tabular.columns import Column, Kind, collect
from likemine.tabular.files import read_batches, read_table

__all__ = ["Column", "Kind", "collect", "read_batches", "read_table"]

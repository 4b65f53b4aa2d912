"""From an OMOP CDM to a snapshot, reading each table once and holding only a bounded part of it.

1. `persons`: every person gets a row, in the order of their ids.
2. `scan`, for each piece of each table: its records go to disk in runs, ordered by row.
3. `catalogue`: the pieces' codes are brought together, the vocabulary is read, and the rows are cut into ranges.
4. `ranges`, for each range of persons: its records become features and dates.
5. `assemble`: the ranges are joined, and get their lab statistics and index.
"""

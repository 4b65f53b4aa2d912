"""Cohorts, whether Likemine stores them or the source's own cohort table does."""

from likemine.cohorts.members import Members, members_in, stored_members

__all__ = ["Members", "members_in", "stored_members"]

"""Cohorts, whether Likemine stores them or the source's own cohort table does."""

from likemine.cohorts.members import Found, Members, members_in, stored_members

__all__ = ["Found", "Members", "members_in", "stored_members"]

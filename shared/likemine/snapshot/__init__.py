"""Snapshots: the immutable, memory-mapped features of one source."""

from likemine.snapshot.snapshot import Snapshot, open_snapshot

__all__ = ["Snapshot", "open_snapshot"]

"""The scoring service: searches snapshots and explains the scores."""

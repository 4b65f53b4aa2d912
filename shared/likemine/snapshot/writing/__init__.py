"""Streaming writers for the columns of a snapshot. Every chunk continues the rows where the last one stopped."""

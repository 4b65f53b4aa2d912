"""The comparers that every source has: demographics, labs, and the overlap of two sets."""

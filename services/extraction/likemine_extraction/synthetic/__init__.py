"""A seeded, made-up OMOP CDM with planted subtypes, for demonstrations, tests and benchmarks."""

from likemine_extraction.synthetic.writing import write_cdm

__all__ = ["write_cdm"]

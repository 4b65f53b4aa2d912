"""A seeded, made-up OMOP CDM with planted subtypes, for demonstrations, tests and benchmarks."""

from likemine_extraction.synthetic.persons import EXAMPLE_PERSON_ID
from likemine_extraction.synthetic.plan import SEQUENCED_COHORT_ID
from likemine_extraction.synthetic.vocabulary import TUMOUR_MARKER_ID
from likemine_extraction.synthetic.writing import write_cdm

__all__ = ["EXAMPLE_PERSON_ID", "SEQUENCED_COHORT_ID", "TUMOUR_MARKER_ID", "write_cdm"]

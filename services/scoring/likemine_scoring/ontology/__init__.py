"""Semantic similarity over any hierarchy, OMOP's or an OBO ontology's."""

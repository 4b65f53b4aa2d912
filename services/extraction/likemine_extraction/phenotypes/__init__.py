"""Phenotype sources: disease catalogues, phenopackets and association tables."""

"""Writes the snapshot of a phenotype source."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from likemine.api.search import Profile
from likemine.api.sources import SnapshotSummary
from likemine.arrays import Ragged
from likemine.dimensions import DEMOGRAPHICS, GENOMICS, PHENOTYPES, SourceKind
from likemine.errors import SourceError
from likemine.ontology.model import Ontology
from likemine.significance import tier_of
from likemine.snapshot.columns import ColumnWriter
from likemine.snapshot.features import UNKNOWN_AGE
from likemine.snapshot.texts import Texts
from likemine.snapshot.vocabulary import Vocabulary
from likemine.snapshot.writing.features import write_demographics, write_genomics
from likemine.snapshot.writing.sets import write_concept_sets
from likemine.snapshot.writing.vocabulary import write_vocabulary
from likemine_extraction.phenotypes.entities import Annotations, Frequency
from likemine_extraction.phenotypes.obo import read_obo
from likemine_extraction.phenotypes.patients import read_patients
from likemine_extraction.phenotypes.tables import read_associations, read_hpoa

_READERS: dict[SourceKind, Callable[[Path, Ontology], Annotations]] = {
    "hpoa": read_hpoa,
    "phenopackets": read_patients,
    "associations": read_associations,
}
Terms = dict[int, Frequency]


def build_phenotype_snapshot(kind: SourceKind, location: Path, ontology_file: Path, folder: Path) -> SnapshotSummary:
    ontology = read_obo(ontology_file)
    annotations = _READERS[kind](location, ontology)
    profiles = {key: annotations.entities[key].terms() for key in sorted(annotations.entities)}
    without_terms = [key for key, (present, _) in profiles.items() if not present]
    if len(without_terms) == len(profiles):
        examples = [example for finding in annotations.findings for example in finding.examples]
        raise SourceError(" ".join([f"{location.name} holds no usable term of {ontology_file.name}.", *examples[:3]]))
    for key in without_terms:
        annotations.note("no_phenotypes" if kind == "phenopackets" else "no_terms", [key])
        if kind != "phenopackets":  # A patient still has an age and genes to compare.
            del profiles[key]
    entities = [annotations.entities[key] for key in profiles]

    with ColumnWriter(folder) as writer:
        writer.write_texts("keys", Texts.of(profiles))
        writer.write_texts("labels", Texts.of(entity.label for entity in entities))
        coverage = {PHENOTYPES.key: _write_phenotypes(writer, ontology, list(profiles.values()))}
        if patients := [entity.patient for entity in entities if entity.patient]:
            coverage = _write_patients(writer, patients) | coverage
        summary = SnapshotSummary(kind=kind, persons=len(entities), coverage=coverage, quality=annotations.findings)
        writer.seal(summary)
    return summary


def _write_phenotypes(writer: ColumnWriter, ontology: Ontology, profiles: list[tuple[Terms, Terms]]) -> int:
    size = len(ontology.ids)
    ancestors, distances = ontology.closure()
    vocabulary = Vocabulary(
        ids=np.arange(size),
        names=Texts.of(ontology.labels),
        ancestors=ancestors,
        distances=distances.clip(max=255).astype(np.uint8),
        is_ingredient=np.zeros(size, np.bool_),
        keys=Texts.of(ontology.ids),
    )
    write_vocabulary(writer, vocabulary)
    writer.append("ontology", np.frombuffer(ontology.model_dump_json().encode(), np.uint8))

    present = [frequency for terms, _ in profiles for frequency in terms.values()]
    absent = [frequency for _, terms in profiles for frequency in terms.values()]
    writer.append("phenotypes.frequency", np.array([frequency.share for frequency in present], np.float32))
    writer.append("phenotypes.examined", np.array([frequency.examined for frequency in present], np.int32))
    writer.write_ragged("phenotypes.excluded", [Ragged.of(list(terms) for _, terms in profiles)], np.int32)
    writer.append("phenotypes.excluded_examined", np.array([frequency.examined for frequency in absent], np.int32))
    recorded = Ragged.of(list(terms) for terms, _ in profiles)
    return write_concept_sets(writer, PHENOTYPES, vocabulary, np.unique(recorded.values), [recorded])


def _write_patients(writer: ColumnWriter, patients: list[Profile]) -> dict[str, int]:
    ages = np.array([UNKNOWN_AGE if patient.age is None else patient.age for patient in patients])
    genders = np.array([patient.gender_concept_id or 0 for patient in patients])
    variants = [
        (row, variant.gene_symbol.upper(), tier, variant.hgvs_p)
        for row, patient in enumerate(patients)
        for variant in patient.variants
        if (tier := tier_of(variant.clinvar_significance))
    ]
    genes = {symbol: gene for gene, symbol in enumerate(sorted({symbol for _, symbol, _, _ in variants}))}
    rows, numbers, tiers = (
        np.array([(row, genes[symbol], tier) for row, symbol, tier, _ in variants], np.int64).reshape(-1, 3).T
    )
    changes = [change for *_, change in variants]
    return {
        DEMOGRAPHICS.key: write_demographics(writer, ages, genders, np.zeros_like(genders)),
        GENOMICS.key: write_genomics(writer, len(patients), list(genes), (rows, numbers, tiers), changes),
    }

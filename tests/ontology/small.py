"""A small phenotype ontology, with the quirks of the published one, and files that use it."""

import json

OBO = """format-version: 1.2
data-version: small/2025-01-01

[Term]
id: HP:0000001
name: All

[Term]
id: HP:0000006
name: Dominant inheritance
is_a: HP:0000001

[Term]
id: HP:0003577
name: Congenital onset
is_a: HP:0000001

[Term]
id: HP:0000118
name: Phenotypic abnormality
is_a: HP:0000001 ! All

[Term]
id: HP:0000707
name: Nervous system abnormality
is_a: HP:0000118

[Term]
id: HP:0000234
name: Head abnormality
is_a: HP:0000118

[Term]
id: HP:0001250
name: Seizure
alt_id: HP:0001250
alt_id: HP:0002279
alt_id: HP:0009001
def: "An unclosed definition [
synonym: "Fits" EXACT []
synonym: "Epilepsy" RELATED []
is_a: HP:0000707

[Term]
id: HP:0002069
name: Tonic-clonic seizure
is_a: HP:0001250

[Term]
id: HP:0002123
name: Myoclonic seizure
is_a: HP:0001250

[Term]
id: HP:0000252
name: Microcephaly
synonym: "Small head" EXACT []
is_a: HP:0000234
is_a: HP:0000707

[Term]
id: HP:0000478
name: Eye abnormality
is_a: HP:0000118
relationship: part_of HP:0000234

[Term]
id: HP:0009001
name: obsolete Tiny head
is_obsolete: true
replaced_by: HP:0000252

[Term]
id: HP:0009002
is_obsolete: true
consider: HP:0000478

[Typedef]
id: part_of
name: part of
xref: BFO:0000050
"""
LIVE_TERMS = 11
SEIZURE, TONIC, MYOCLONIC, MICROCEPHALY, EYE = "HP:0001250", "HP:0002069", "HP:0002123", "HP:0000252", "HP:0000478"

HPOA_HEADER = (
    "database_id disease_name qualifier hpo_id reference evidence onset frequency sex modifier aspect biocuration"
)
OLD_HPOA_HEADER = (
    "#DatabaseID DiseaseName Qualifier HPO_ID Reference Evidence Onset Frequency Sex Modifier Aspect Biocuration"
)


def hpoa_row(disease, term, qualifier="", frequency="", onset="", aspect="P"):
    return [disease, f"Disease {disease[-1]}", qualifier, term, "PMID:1", "PCS", onset, frequency, "", "", aspect, "x"]


def hpoa(rows, header=HPOA_HEADER):
    lines = ['#description: "Annotations [2: OMIM; 1: ORPHANET]"', "#version: 1", header.replace(" ", "\t")]
    return "\n".join([*lines, *map("\t".join, rows)]) + "\n"


CATALOGUE = [
    hpoa_row("OMIM:1", TONIC, frequency="3/4", onset="HP:0003577"),
    hpoa_row("OMIM:1", MICROCEPHALY, frequency="HP:0040283"),
    hpoa_row("OMIM:1", "HP:0000006", aspect="I"),
    hpoa_row("OMIM:2", EYE, frequency="50%"),
    hpoa_row("ORPHA:3", MYOCLONIC),
    hpoa_row("ORPHA:3", EYE),
    hpoa_row("DECIPHER:4", MICROCEPHALY),
]


def phenopacket(packet_id, observed, excluded=(), **fields):
    features = [{"type": {"id": term}} for term in observed] + [{"type": {"id": t}, "excluded": True} for t in excluded]
    return json.dumps({"id": packet_id, "phenotypicFeatures": features, **fields})


def written(folder, name, text):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def profiles(snapshot):
    """Each entity's recorded terms."""
    sets = snapshot.concept_sets["phenotypes"]
    return {
        key: snapshot.vocabulary.keys.take(sets.concept_ids[sets.recorded.row(row)])
        for row, key in enumerate(snapshot.ids_of(range(snapshot.size)))
    }


def findings(snapshot):
    return {finding.code: finding.count for finding in snapshot.summary.quality}

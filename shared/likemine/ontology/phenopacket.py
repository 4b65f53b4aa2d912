"""Reads GA4GH phenopackets, versions 1 and 2, from JSON."""

import json
import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from likemine.api.search import Profile, Variant
from likemine.dimensions import FEMALE, MALE, OLDEST_AGE
from likemine.errors import SourceError
from likemine.ontology.files import read_text
from likemine.significance import tier_of

Message = dict[str, Any]

# Protobuf's JSON may give an enum's number.
_GENDER_CONCEPTS = {"FEMALE": FEMALE, "1": FEMALE, "MALE": MALE, "2": MALE}
_ACMG_CLASSES = {1: "benign", 2: "likely benign", 3: "uncertain significance", 4: "likely pathogenic", 5: "pathogenic"}
_UNCERTAIN = "uncertain significance"
_SIGNIFICANCE_OF_STATUS = {
    "CAUSATIVE": "pathogenic",
    "4": "pathogenic",
    "CONTRIBUTORY": "likely pathogenic",
    "3": "likely pathogenic",
}
_REJECTED = ("REJECTED", "1")
_DAYS_IN = {"Y": 365.25, "M": 365.25 / 12, "W": 7, "D": 1}


@dataclass(frozen=True)
class Phenopacket:
    id: str
    profile: Profile
    diseases: list[str]
    """The ids of its diagnoses."""


def read_phenopacket(path: Path) -> Phenopacket:
    """A file that describes one patient."""
    packets = read_phenopackets(path)
    if len(packets) != 1:
        raise SourceError(f"{path.name} holds {len(packets)} phenopackets where one is needed.")
    return packets[0]


def read_phenopackets(path: Path) -> list[Phenopacket]:
    return parse_phenopackets(read_text(path), path.name)


def parse_phenopackets(text: str, file_name: str) -> list[Phenopacket]:
    """A phenopacket, a family's proband, a cohort's members, a list of these, or one to a line in a `.jsonl` file."""
    try:
        documents = filter(str.strip, text.split("\n")) if ".jsonl" in file_name.lower() else [text]
        messages = _unwrap([json.loads(document, object_hook=_folded) for document in documents])
        return [_phenopacket(message, file_name) for message in messages]
    except (ValueError, RecursionError) as error:
        raise SourceError(f"{file_name} is not a phenopacket in JSON: {error}") from None
    except (AttributeError, KeyError, TypeError) as error:
        raise SourceError(
            f"{file_name} is not a phenopacket: a field is missing or of the wrong type ({error})."
        ) from None


def _folded(message: Message) -> Message:
    """Protobuf's JSON allows both phenotypicFeatures and phenotypic_features, and null for an absent field."""
    return {name.replace("_", "").lower(): value for name, value in message.items() if value is not None}


def _unwrap(document: Any) -> list[Message]:
    if isinstance(document, list):
        return [message for item in document for message in _unwrap(item)]
    for wrapper in ("proband", "members", "phenopacket"):
        if wrapper in document:
            return _unwrap(document[wrapper])
    if not document.keys() & {"subject", "phenotypicfeatures"}:
        raise ValueError("it has neither a subject nor phenotypicFeatures")
    return [document]


def _phenopacket(packet: Message, file_name: str) -> Phenopacket:
    subject, features = packet.get("subject", {}), packet.get("phenotypicfeatures", [])
    diagnoses = [interpretation.get("diagnosis", {}) for interpretation in packet.get("interpretations", [])]
    diseases = [diagnosis["disease"]["id"] for diagnosis in diagnoses if "disease" in diagnosis]
    diseases += [disease["term"]["id"] for disease in packet.get("diseases", []) if not _is_excluded(disease)]
    # Version 1 lists genes without saying whether they are candidates or causes.
    variants = [
        Variant(gene_symbol=gene["symbol"], clinvar_significance=_UNCERTAIN)
        for gene in packet.get("genes", [])
        if gene.get("symbol")
    ]
    findings = [finding for diagnosis in diagnoses for finding in diagnosis.get("genomicinterpretations", [])]
    profile = Profile(
        age=_age(subject),
        gender_concept_id=_GENDER_CONCEPTS.get(str(subject.get("sex")).upper()),
        variants=variants + [variant for finding in findings if (variant := _variant(finding))],
        phenotypes=[feature["type"]["id"] for feature in features if not _is_excluded(feature)],
        excluded_phenotypes=[feature["type"]["id"] for feature in features if _is_excluded(feature)],
    )
    packet_id = str(packet.get("id") or subject.get("id") or Path(file_name).stem).strip()
    return Phenopacket(packet_id, profile, list(dict.fromkeys(diseases)))


def _is_excluded(message: Message) -> bool:
    flag = message.get("excluded", message.get("negated", False))
    if (spelled := str(flag).lower()) not in ("true", "false"):
        raise ValueError(f"excluded is {flag!r}, not true or false")
    return spelled == "true"


def _age(subject: Message) -> int | None:
    """Whole years at the last encounter. Of a range, its start."""
    match subject.get("timeatlastencounter", subject):
        case (
            {"age": {"iso8601duration": duration}}
            | {"agerange": {"start": {"iso8601duration": duration}}}
            | {"ageatcollection": {"age": duration}}
            | {"agerangeatcollection": {"start": {"age": duration}}}
        ):
            parts = re.findall(r"(\d+(?:\.\d+)?)([YMWD])", duration.upper().partition("T")[0])
            days = sum(float(number) * _DAYS_IN[unit] for number, unit in parts)
            years = int(min(days / _DAYS_IN["Y"], OLDEST_AGE + 1)) if parts else -1
        case {"gestationalage": _}:
            years = 0
        case {"timestamp": timestamp} if "dateofbirth" in subject:
            seen, born = date.fromisoformat(timestamp[:10]), date.fromisoformat(subject["dateofbirth"][:10])
            years = seen.year - born.year - ((seen.month, seen.day) < (born.month, born.day))
        case _:
            return None
    return years if 0 <= years <= OLDEST_AGE else None


def _variant(finding: Message) -> Variant | None:
    interpretation = finding.get("variantinterpretation", {})
    descriptor = interpretation.get("variationdescriptor", {})
    symbol = descriptor.get("genecontext", finding.get("gene", {})).get("symbol")
    status = str(finding.get("interpretationstatus")).upper()
    if not symbol or status in _REJECTED:
        return None
    stated = interpretation.get("acmgpathogenicityclassification", "")
    significance = _ACMG_CLASSES.get(stated, str(stated))
    if tier_of(significance) is None:
        significance = _SIGNIFICANCE_OF_STATUS.get(status, _UNCERTAIN)
    changes = [item["value"] for item in descriptor.get("expressions", []) if item.get("syntax") == "hgvs.p"]
    change = re.sub(r"^.*:|[()]", "", changes[0])[:200] if changes else None
    return Variant(gene_symbol=symbol, clinvar_significance=significance, hgvs_p=change or None)

"""From runoak's arguments to terms and their information content."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from likemine.access import OPERATOR
from likemine.api.terms import Cosine, TermRequest
from likemine.arrays import Ragged
from likemine.errors import InvalidRequestError
from likemine.ontology.files import read_text
from likemine.ontology.model import Ontology
from likemine.tabular import Column, Kind, read_table
from likemine_extraction.phenotypes.obo import read_obo
from likemine_extraction.phenotypes.tables import read_associations
from likemine_scoring.terms.lexicons import Lexicon, OntologyLexicon
from likemine_scoring.terms.space import TermSpace

_ADAPTER = re.compile(r"^(simpleobo|pronto|obolibrary|semsimian|sqlite|fastobo):")
_ASSOCIATION_TYPES = ("hpoa", "hpoa_g2p", "g2t", "gaf", "kgx")
_INFORMATION = [Column("id", aliases=("term", "term_id")), Column("information_content", Kind.NUMBER, aliases=("ic",))]


@dataclass(frozen=True)
class Inputs:
    ontology: str | None
    source: str | None
    dimension: str | None
    predicates: str
    use_associations: bool
    associations: list[Path] | None
    associations_type: str | None
    information_content_file: Path | None = None
    cosine: Cosine = "closure"

    def space(self) -> TermSpace:
        if (self.ontology is None) == (self.source is None):
            raise InvalidRequestError("Give either -i FILE.obo or --source NAME.")
        if self.use_associations and self.information_content_file:
            raise InvalidRequestError("Give --use-associations or --information-content-file, not both.")
        space = self._of_file(self.ontology) if self.ontology is not None else self._of_source()
        if self.associations and not self.use_associations:
            space.warnings.append("Without --use-associations, -g has no effect.")
        if path := self.information_content_file:
            rows = read_table(path, _INFORMATION, header_optional=True).drop_null().to_pydict().values()
            space.use_values(zip(*rows, strict=True), path.name)
        return space

    def _of_file(self, selector: str) -> TermSpace:
        path = Path(_ADAPTER.sub("", selector))
        if not path.exists():
            raise InvalidRequestError(f"There is no file {path}. -i takes an OBO file, and downloads nothing.")
        ontology = read_obo(path)
        space = TermSpace(OntologyLexicon(ontology), self.predicates.split(","))
        if self.use_associations:
            self._use_associations(space, ontology)
        if self.cosine == "text":
            from likemine_cli.bootstrap import read_settings
            from likemine_embedding.names import vectors_of

            home = read_settings().home
            space.vectors_of = lambda terms: vectors_of([ontology.labels[term] for term in terms], home)
        return space

    def _use_associations(self, space: TermSpace, ontology: Ontology) -> None:
        if not self.associations:
            raise InvalidRequestError("--use-associations needs -g FILE.")
        kind = self.associations_type and self.associations_type.lower()
        if kind and kind not in _ASSOCIATION_TYPES:
            raise InvalidRequestError(
                f"-G is one of {', '.join(_ASSOCIATION_TYPES)}. A table with a header needs none."
            )
        terms_of: dict[str, set[int]] = {}
        for path in self.associations:
            annotations = read_associations(path, ontology, is_gaf=kind == "gaf")
            for key, entity in annotations.entities.items():
                terms_of.setdefault(key, set()).update(entity.terms()[0])
            space.warnings += [
                " ".join([f"{path.name}, {finding.count} rows: {finding.message}", *finding.examples[:3]])
                for finding in annotations.findings
            ]
        if not any(terms_of.values()):
            raise InvalidRequestError("The associations hold no term of the ontology.")
        space.use_associations(Ragged.of((list(terms) for terms in terms_of.values()), np.int32))

    def _of_source(self) -> TermSpace:
        # Imported here, since a run on files needs no database and starts sooner without one.
        from likemine.audit import record_access
        from likemine.work.terms import plan_terms
        from likemine_cli.bootstrap import open_workspace
        from likemine_scoring.terms.of_source import space_of_source

        if self.associations:
            raise InvalidRequestError("-g goes with -i. With --source, the associations are the source's own.")
        request = TermRequest(
            source_id=self.source,
            predicates=self.predicates.split(","),
            use_associations=self.use_associations,
            dimension=self.dimension,
        )
        workspace = open_workspace()
        with workspace.database.begin() as connection:
            task, access = plan_terms(connection, OPERATOR, request)
            if access.subject is not None:
                record_access(connection, OPERATOR, "terms", access.source_ids[0], access.subject)
        return space_of_source(workspace, task, request, self.cosine)


def two_sets(words: list[str], first: Path | None = None, second: Path | None = None) -> tuple[list[str], list[str]]:
    """`A… @ B…`. A file stands for one side, and the words are then the other."""
    sides = [words[: words.index("@")], words[words.index("@") + 1 :]] if "@" in words else [words, words]
    if "@" not in words and (first or second):
        sides = [[] if first else words, [] if second else words]
    pairs = list(zip(sides, (first, second), strict=True))
    is_split = words.count("@") == 1 or ("@" not in words and (first or second) and not (first and second and words))
    if not is_split or any(bool(side) == bool(file) for side, file in pairs):
        raise InvalidRequestError("Give two sets of terms, as A… @ B…. --set1-file and --set2-file each replace one.")
    subjects, objects = ([".idfile", str(file)] if file else side for side, file in pairs)
    return subjects, objects


def with_files_read(words: list[str], lexicon: Lexicon) -> list[str]:
    """Put the lines of `.idfile FILE`, and of standard input for `-`, in their place."""
    found, rest = [], iter(words)
    for word in rest:
        if word in (".idfile", ".termfile"):
            if (name := next(rest, None)) is None:
                raise InvalidRequestError(f"{word} needs the name of a file after it.")
            found += _terms_in(read_text(Path(name)), lexicon)
        else:
            found += _terms_in(sys.stdin.read(), lexicon) if word == "-" else [word]
    return found


def _terms_in(text: str, lexicon: Lexicon) -> list[str]:
    """A term to a line. Of a line with several columns, the first that is a term."""
    found = []
    for line in map(str.strip, text.splitlines()):
        cells = [cell for cell in re.split(r'"?\t"?', line.strip('",;')) if cell]
        if cells and not line.startswith("#"):
            found.append(next((cell for cell in cells if lexicon.resolve_one(cell).terms), cells[0]))
    return found

"""OAK's similarity tools, with runoak's arguments."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Annotated, Literal

import typer

from likemine_cli.output import JsonFlag, warn

app = typer.Typer()

_COMMANDS = ("similarity", "termset-similarity", "information-content")
_SELECTORS = "Ids, labels, .all, .idfile FILE, .desc TERM, .anc TERM, i^PREFIX, l~TEXT, or - for standard input."

TwoSets = Annotated[list[str] | None, typer.Argument(metavar="A… @ B…", help=_SELECTORS)]
OntologyFile = Annotated[str | None, typer.Option("-i", "--input", metavar="FILE", help="An OBO file, or .obo.gz.")]
Source = Annotated[str | None, typer.Option(metavar="NAME", help="A computed source's terms, in place of -i.")]
Dimension = Annotated[str | None, typer.Option(help="Whose associations, in an OMOP source. Default: conditions.")]
Predicates = Annotated[str, typer.Option("-p", "--predicates", help="With commas: is_a or i, part_of or p, any.")]
UseAssociations = Annotated[bool, typer.Option(help="Information content from associations, not from the ontology.")]
Associations = Annotated[list[Path] | None, typer.Option("-g", "--associations", help="A table of entities' terms.")]
AssociationsType = Annotated[str | None, typer.Option("-G", "--associations-type", help="hpoa, g2t, gaf and others.")]
InformationFile = Annotated[Path | None, typer.Option(help="A table with the columns id and information_content.")]
Cosine = Annotated[Literal["closure", "text"], typer.Option(help="Of ancestor sets, or of embedded labels.")]
Autolabel = Annotated[bool, typer.Option(help="Give labels beside ids.")]
Output = Annotated[Path | None, typer.Option("-o", "--output", help="Default: standard output.")]
OutputType = Annotated[
    Literal["yaml", "json", "jsonl", "csv", "tsv"],
    typer.Option("-O", "--output-type", case_sensitive=False, help="As in OAK, csv is separated by tabs."),
]


@app.command()
def similarity(
    terms: TwoSets = None,
    ontology: OntologyFile = None,
    source: Source = None,
    predicates: Predicates = "any",
    set1_file: Annotated[Path | None, typer.Option(help="The subjects, one to a line.")] = None,
    set2_file: Annotated[Path | None, typer.Option(help="The objects, one to a line.")] = None,
    min_jaccard_similarity: Annotated[float, typer.Option(min=0, max=1, help="Leave out pairs below this.")] = 0,
    min_ancestor_information_content: Annotated[float, typer.Option(min=0, help="Likewise, in bits.")] = 0,
    information_content_file: InformationFile = None,
    use_associations: UseAssociations = False,
    associations: Associations = None,
    associations_type: AssociationsType = None,
    dimension: Dimension = None,
    cosine: Cosine = "closure",
    autolabel: Autolabel = True,
    output: Output = None,
    output_type: OutputType = "yaml",
    as_json: JsonFlag = False,
) -> None:
    """Compare every term of one set with every term of another."""
    import numpy as np

    from likemine_cli.terms.inputs import Inputs, two_sets, with_files_read
    from likemine_cli.terms.layouts import LAYOUTS
    from likemine_cli.terms.outputs import write_pairs
    from likemine_scoring.terms.all_by_all import all_by_all
    from likemine_scoring.terms.answers import list_pairs

    sides = two_sets(terms or [], set1_file, set2_file)
    shared = ontology, source, dimension, predicates, use_associations, associations, associations_type
    space = Inputs(*shared, information_content_file, cosine).space()
    subjects, objects = (space.select(with_files_read(words, space.lexicon)) for words in sides)
    thresholds = min_jaccard_similarity, min_ancestor_information_content
    if as_json:
        return _write_body(output, list_pairs(space, subjects, objects, *thresholds).model_dump_json())
    blocks = (block.at_least(*thresholds) for block in all_by_all(space, subjects, objects))
    warn(space.warnings)
    with _opened(output) as file:
        return write_pairs(file, LAYOUTS[output_type], space, np.append(subjects, objects), blocks, autolabel)


@app.command()
def termset_similarity(
    terms: TwoSets = None,
    ontology: OntologyFile = None,
    source: Source = None,
    predicates: Predicates = "any",
    aggregate: Annotated[
        Literal["bma", "one_sided", "max", "oak"], typer.Option(help="bma is semsimian's average, oak is oaklib's.")
    ] = "bma",
    metric: Annotated[
        Literal["ancestor_information_content", "jaccard_similarity", "phenodigm_score", "cosine_similarity"],
        typer.Option(help="The score by which terms are matched."),
    ] = "ancestor_information_content",
    information_content_file: InformationFile = None,
    use_associations: UseAssociations = False,
    associations: Associations = None,
    associations_type: AssociationsType = None,
    dimension: Dimension = None,
    cosine: Cosine = "closure",
    autolabel: Autolabel = True,
    output: Output = None,
    output_type: OutputType = "yaml",
    as_json: JsonFlag = False,
) -> None:
    """Compare two sets of terms by each term's best match in the other."""
    from likemine_cli.terms.inputs import Inputs, two_sets, with_files_read
    from likemine_cli.terms.outputs import write_termsets
    from likemine_scoring.terms.termsets import compare_termsets

    sides = two_sets(terms or [])
    shared = ontology, source, dimension, predicates, use_associations, associations, associations_type
    space = Inputs(*shared, information_content_file, cosine).space()
    subjects, objects = (space.select(with_files_read(words, space.lexicon)) for words in sides)
    result = compare_termsets(space, subjects, objects, metric, aggregate)
    if as_json:
        return _write_body(output, result.model_dump_json())
    warn(result.warnings)
    with _opened(output) as file:
        return write_termsets(file, output_type, result, autolabel)


@app.command()
def information_content(
    terms: Annotated[list[str] | None, typer.Argument(help=f"{_SELECTORS} Default: .all")] = None,
    ontology: OntologyFile = None,
    source: Source = None,
    predicates: Predicates = "any",
    use_associations: UseAssociations = False,
    associations: Associations = None,
    associations_type: AssociationsType = None,
    dimension: Dimension = None,
    output: Output = None,
    output_type: OutputType = "csv",
    as_json: JsonFlag = False,
) -> None:
    """Give the information content of terms, in bits."""
    from likemine_cli.terms.inputs import Inputs, with_files_read
    from likemine_cli.terms.layouts import LAYOUTS
    from likemine_cli.terms.outputs import write_records

    space = Inputs(ontology, source, dimension, predicates, use_associations, associations, associations_type).space()
    result = space.list_information(space.select(with_files_read(terms or [".all"], space.lexicon)))
    if as_json:
        return _write_body(output, result.model_dump_json())
    warn(result.warnings)
    with _opened(output) as file:
        return write_records(file, LAYOUTS[output_type], ["id", "information_content"], result.model_dump()["terms"])


def with_command_first(arguments: list[str]) -> list[str]:
    """runoak takes -i, -g and -G before the command's name.

    >>> with_command_first(["-i", "hp.obo", "similarity", ".all", "@", ".all"])
    ['similarity', '-i', 'hp.obo', '.all', '@', '.all']
    """
    if arguments and arguments[0].startswith("-"):
        for place, word in enumerate(arguments):
            if word in _COMMANDS:
                return [word, *arguments[:place], *arguments[place + 1 :]]
    return arguments


@contextmanager
def _opened(output: Path | None) -> Iterator[IO[bytes]]:
    with nullcontext(sys.stdout.buffer) if output in (None, Path("-")) else Path(str(output)).open("wb") as file:
        yield file
        file.flush()


def _write_body(output: Path | None, body: str) -> None:
    with _opened(output) as file:
        file.write(f"{body}\n".encode())

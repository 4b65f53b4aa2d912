import re
import shlex
from pathlib import Path

from tests.cohort.clinic import members

PAGE = Path(__file__).parents[2] / "docs/tumour-board.md"


def words_by_line(text):
    return {tuple(line.split()) for line in text.splitlines() if line.strip()}


def test_the_page_runs_as_written_and_prints_what_it_shows(planted):
    steps = re.findall(r"^\$ likemine (?!demo)(.*)\n((?:(?!\$ |```).*\n)*)", PAGE.read_text(), re.MULTILINE)
    latest, bodies = {}, []
    for command, shown in steps:
        arguments = [latest.get(word, word) for word in shlex.split(command)]
        assert words_by_line(shown) <= words_by_line(planted.cli(*arguments).stdout), command
        bodies.append(body := planted.cli(*arguments, "--json").json())
        latest |= {"JOB": body["job_id"]} if "similar_patients" in body else {}
        latest |= {"COHORT": body["cohort_definition_id"]} if "origin" in body else {}
    search, _, exported, *_, onward, expanded = bodies

    assert (search["metadata"]["anchored"], search["metadata"]["weights"]["genomics"]) == (True, 5)
    assert onward["seed"]["members"] == exported["size"]
    assert all(hit["shared_features"]["genomics"] for hit in search["similar_patients"] + onward["similar_patients"])
    assert (expanded["size"], expanded["has_time_zero"]) == (exported["size"] + 5, True)
    assert {hit["person_id"] for hit in onward["similar_patients"]} < members(planted, latest["COHORT"]).keys()

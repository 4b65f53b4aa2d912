"""What an installation outside the checkout gets."""

import doctest
import subprocess
import zipfile
from importlib import import_module
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
PACKAGES = [ROOT / "shared" / "likemine", *ROOT.glob("services/*/likemine_*")]
WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(package.parent).with_suffix("").parts)
    for package in PACKAGES
    for path in package.rglob("*.py")
    if ">>> " in path.read_text()
)


def test_the_wheel_holds_every_file_of_every_package(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    shipped = set(zipfile.ZipFile(wheel).namelist())
    for package in PACKAGES:
        tracked = subprocess.check_output(["git", "ls-files", package.name], cwd=package.parent, text=True).split()
        assert tracked
        assert set(tracked) <= shipped


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_in_docstrings_hold(module):
    results = doctest.testmod(import_module(module))
    assert results.attempted
    assert not results.failed

"""Every module in tests/support is a plugin, so its fixtures serve all tests."""

import os
import pkgutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = [
    f"tests.support.{module.name}" for module in pkgutil.iter_modules([str(Path(__file__).with_name("support"))])
]
pytest.register_assert_rewrite(*pytest_plugins)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A developer's own deployment must never be reached from a test.
REFERENCE_DATA = os.environ.get("LIKEMINE_REFERENCE_DATA")
for name in [name for name in os.environ if name.startswith("LIKEMINE_") and name != "LIKEMINE_REFERENCE_DATA"]:
    del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def _private_home(tmp_path_factory):
    os.environ["LIKEMINE_HOME"] = str(tmp_path_factory.mktemp("default-home"))


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public datasets and expected values."""
    if not REFERENCE_DATA:
        pytest.skip("LIKEMINE_REFERENCE_DATA is not set")
    return Path(REFERENCE_DATA).resolve()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail the run if any test is skipped.")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

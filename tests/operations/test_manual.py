"""The manual keeps up with the code."""

from pathlib import Path

from likemine.access import Permission
from likemine.client import JobTimeoutError
from likemine.errors import LikemineError
from likemine.settings import Settings
from likemine_gateway.problems import STATUSES

DOCS = Path(__file__).parents[2] / "docs"


def test_every_setting_and_permission_is_described():
    operations, privacy = ((DOCS / f"{page}.md").read_text() for page in ("operations", "privacy"))
    assert [name for name in Settings.model_fields if f"`LIKEMINE_{name.upper()}`" not in operations] == []
    assert [name for name in Permission if f"| `{name}` |" not in privacy] == []


def test_every_error_has_a_status_and_is_described():
    rows = [line for line in (DOCS / "api.md").read_text().splitlines() if line.startswith("| ")]
    for code in LikemineError.by_code.keys() - {JobTimeoutError.code}:  # The client's own.
        assert any(row.startswith(f"| {STATUSES[code]} |") and f"`{code}`" in row for row in rows), code

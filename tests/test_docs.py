from pathlib import Path

import pytest

from docs.tables import filled

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", sorted((ROOT / "docs").glob("*.md")), ids=lambda page: page.name)
def test_tables_match_the_declarations(page):
    text = page.read_text("utf-8")
    assert filled(text) == text, "run python docs/tables.py"

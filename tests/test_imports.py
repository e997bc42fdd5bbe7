"""The import directions of docs/architecture.md."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FORBIDDEN = {
    "vdmodels": {"fmus", "vdfmu", "fmpy", "pythonfmu"},
    "fmus": {"vdfmu"},
    "vdfmu": {"tests", "benchmarks", "docs"},
    "vdfmu/checks/theory": {"vdmodels", "fmus", "casadi"},
}


def packages_imported(source):
    nodes = list(ast.walk(ast.parse(source)))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.partition(".")[0] for name in names}


def test_an_import_is_found_wherever_it_stands():
    source = "import a.b\ndef f():\n    from c.d import e\n    from . import g"
    assert packages_imported(source) == {"a", "c"}


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_go_one_way(folder):
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    for file in files:
        assert not packages_imported(file.read_text("utf-8")) & FORBIDDEN[folder], file


def test_the_command_line_starts_without_the_heavy_libraries():
    script = "import sys, vdfmu.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert "typer" in loaded and not {"numpy", "casadi", "pydantic", "fmpy"} & set(loaded)

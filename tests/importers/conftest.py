import os
from functools import cache

import pytest

from tests.importers.tools import OPENMODELICA, PYTHON, WINE
from vdfmu import Fmu, build


@pytest.fixture(autouse=True)
def installed():
    for part in (PYTHON, OPENMODELICA, WINE):
        if not (part / "installed").exists():
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(f"{part} is not installed: run tests/importers/bin/setup")


@pytest.fixture(scope="session")
def foreign_fmu(tmp_path_factory):
    """Like `fmu`, but built for the importers, which are all x86-64 programs."""
    opened = []

    @cache
    def get(rung, vehicle="sedan", format="fmi2", **options):
        folder, platforms = tmp_path_factory.mktemp("fmu"), ["x86_64-linux", "x86_64-windows"]
        (path,) = build(vehicle, rung, format, platforms, folder, check=False, **options)
        opened.append(Fmu(path))
        return opened[-1]

    yield get
    for each in opened:
        each.close()

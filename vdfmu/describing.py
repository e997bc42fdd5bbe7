"""`vdfmu new`: a vehicle file to start from."""

from pathlib import Path

from fmus import files
from vdmodels.errors import InputError
from vdmodels.vehicle import commented, load


def new(file: str | Path, source: str | Path = "sedan") -> Path:
    """Writes every key of `source`, a preset or a file, with its unit and meaning."""
    path = Path(file)
    if path.exists():
        raise InputError(f"{file}: exists already. Choose another name, or delete it first.")
    files.write(path, commented(load(source)).encode())
    return path

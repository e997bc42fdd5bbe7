"""Libraries that only some commands need."""

from importlib.util import find_spec

from vdmodels.errors import InputError


def require(module: str, extra: str, purpose: str) -> None:
    """Refuses to go on without `module`, and names the extra that installs it."""
    if find_spec(module) is None:
        raise InputError(f'{purpose} needs {module}. Install it with: pip install "vdfmu[{extra}]"')

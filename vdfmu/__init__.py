"""One vehicle file, a ladder of checked vehicle-dynamics FMUs.

Each command has a function of the same name here. They are imported on first use, so that
`vdfmu --help` answers at once.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "build": "vdfmu.building",
    "check": "vdfmu.checking",
    "dynamics": "vdfmu.access",
    "linearize": "vdfmu.linearizing",
    "kc": "vdfmu.rig",
    "fit": "vdfmu.fitting.command",
    "new": "vdfmu.describing",
    "replay": "vdfmu.replaying.command",
    "report": "vdfmu.reporting",
    "run": "vdfmu.running",
    "simulation": "vdfmu.access",
    "sweep": "vdfmu.sweeping.command",
    "tire": "vdfmu.tires",
    "Fmu": "vdfmu.fmu",
    "Simulation": "vdfmu.fmu",
    "InputError": "vdmodels.errors",
    "SimulationError": "vdmodels.errors",
    "RunStopped": "vdfmu.running",
    "CheckFailed": "vdfmu.checking",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vdfmu' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__

"""The vehicle file: its keys, and how it is read and written."""

from vdmodels.vehicle.reader import load, presets
from vdmodels.vehicle.schema import Vehicle
from vdmodels.vehicle.writer import commented

__all__ = ["Vehicle", "commented", "load", "presets"]

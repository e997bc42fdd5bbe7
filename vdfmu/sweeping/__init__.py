"""Sweeps: one maneuver on many variants of one FMU. The command is in `command`."""

"""Reads an OpenCRG file with ASAM's C library. This is a script, so that a crash ends only itself.

Arguments: the file, the .npz to write, and the most heights to accept.
"""

import math
import sys

import numpy as np
import pycrg

_FADE_SPACING = 0.1  # m between cross sections where the file asks to fade its ends


def read(file: str, most_heights: int) -> dict:
    with pycrg.DataSet.open(file, apply_modifiers=False) as data:
        if data.modifier_get_int(pycrg.MOD_GRID_NAN_MODE) in (None, pycrg.GRID_NAN_KEEP):
            data.modifier_set_int(pycrg.MOD_GRID_NAN_MODE, pycrg.GRID_NAN_KEEP_LAST)
        data.modifiers_apply()
        grid, probe = data.grid(), data.create_contact_point()

        # Fading bends the surface between the file's cross sections.
        fades = (pycrg.CP_OPTION_SMOOTH_U_BEGIN, pycrg.CP_OPTION_SMOOTH_U_END)
        is_faded = any(map(probe.option_get_double, fades))
        parts = math.ceil(data.increments()[0] / _FADE_SPACING) if is_faded else 1
        stations = (len(grid.u) - 1) * parts + 1
        if (count := stations * len(grid.v)) > most_heights:
            return {"too_many": count}

        u, v = np.linspace(*data.u_range(), stations), np.clip(grid.v, *data.v_range())
        heights = np.array([probe.uv_to_z_many(u, each) for each in v])
        return {"points": grid.x + 1j * grid.y, "u": u, "v": v, "heights": heights}


if __name__ == "__main__":
    source, target, limit = sys.argv[1:]
    try:
        np.savez(target, **read(source, int(limit)))
    except pycrg.OpenCRGError as error:
        reasons = [text.strip() for level, text in error.messages if level <= pycrg.MSG_LEVEL_WARN]
        np.savez(target, refusal="; ".join(reasons[-2:]) or str(error))

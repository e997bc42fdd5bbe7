"""Our own tire file, and variations of it."""

import re
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "examples" / "touring.tir"
SEDAN = EXAMPLE.with_name("touring_sedan.yaml")

MF61 = {
    **{"FITTYP": 61, "PKY4": 1.9, "PKY6": -0.9, "PKY7": -0.1, "PPY1": -0.5, "PPX3": -0.1},
    **{"NOMPRES": 220e3, "INFLPRES": 220e3, "PRESMIN": 150e3, "PRESMAX": 330e3, "PFZ1": 0.8},
    **{"LONGITUDINAL_STIFFNESS": 400e3, "LATERAL_STIFFNESS": 130e3},
}
UNCOMBINED = dict.fromkeys(re.findall(r"^R\w+", EXAMPLE.read_text(), re.MULTILINE))

CAR_SAMPLES = [
    "chrono/Sedan_Pac02Tire",
    "chrono/mf_185_80R14",
    "mfeval/MagicFormula52_Parameters",
    "mfeval/MagicFormula61_Parameters",
    "mfeval/MagicFormula61_Paramerters",
    "mfeval/MagicFormula62_Parameters",
    "mfpy/pacejka_tir52",
]
TRUCK_SAMPLES = [
    "chrono/335_65R22_5_G275MSA_60psi",
    "chrono/Generic_Pac02Tire",
    "chrono/HMMWV_Pac02Tire",
]


def varied(folder, name="tire.tir", **values):
    """Writes the example with these keys replaced or added, or removed if None."""
    text = EXAMPLE.read_text()
    for key, value in values.items():
        line = "" if value is None else f"{key} = {value}\n"
        text, count = re.subn(rf"^{key} .*\n", line, text, flags=re.MULTILINE)
        if not count:
            text = (
                text.replace("[UNITS]\n", "[UNITS]\n" + line) if key == "PRESSURE" else text + line
            )
    (folder / name).write_text(text)
    return folder / name

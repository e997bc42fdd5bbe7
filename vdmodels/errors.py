"""The exceptions that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message names the file, the key or line, and the remedy."""


class SimulationError(InputError):
    """An FMU refused a value or could not go on. The message is the FMU's own."""


class UnsuitedRung(InputError):
    """This rung cannot be built from what was given, though a simpler or a richer one may."""

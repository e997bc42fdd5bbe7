"""A slave as an importer meets it: FMI's modes and clock, and failures that a loader survives.

This wraps the slave, so the rules hold whichever methods a user's subclass overrides.
"""

import ctypes
import sys
import traceback
from collections.abc import Callable
from math import inf, isfinite
from typing import Any, ClassVar

from pythonfmu import Boolean, Fmi2Causality, Fmi2Slave, Fmi2Variability, Integer, Real, String

from .core import LONGEST_STEP, wrong_step
from .kernels import SimulationError
from .slave import Slave

# The modes, in the words of "not allowed …"
INSTANTIATED = "before initialization"
INITIALIZING = "during initialization"
STEPPING = "in a running co-simulation"
TERMINATED = "after termination"
FAILED = "after an error, until a reset"

LISTENING = "vdfmu"  # the instance name of a host that is known to read its log
FAILURES = (Exception, SystemExit)

Method = Callable[..., Any]


class Failure(Exception):
    """Loaders log an exception's repr, which the host takes as a printf format."""

    def __repr__(self) -> str:
        return str(self).replace("%", "%%").replace("#", "##")


def hold(*objects: object) -> None:
    """Takes a reference to each object, for pythonfmu's loader to release in error."""
    for each in objects:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(each))


def _serves(function: str) -> Callable[[Method], Method]:
    """Makes whatever goes wrong in a method a failure of this FMI function."""

    def decorate(method: Method) -> Method:
        def guarded(self: "Hosted", *arguments: Any) -> Any:
            try:
                return method(self, *arguments)
            except FAILURES as error:
                raise self.failure(function, error) from error

        return guarded

    return decorate


def _accessors(kind: type) -> tuple[Method, Method]:
    """The getter and the setter for one of FMI's types."""
    name = kind.__name__
    getter, setter = f"get_{name.lower()}", f"set_{name.lower()}"
    return (
        _serves(f"fmi2Get{name}")(lambda self, references: self._get(kind, getter, references)),
        _serves(f"fmi2Set{name}")(lambda self, *both: self._set(kind, setter, *both)),
    )


class Hosted(Fmi2Slave):
    slave: ClassVar[type[Slave]]

    def __init__(self, **keywords: Any) -> None:
        # Only pythonfmu's own loaders pass a logger.
        self.under_pythonfmu = keywords.pop("logger", None) is not None
        super().__init__(**keywords)
        self.mode, self.time, self.stop_time = INSTANTIATED, 0.0, inf
        try:
            self.car = self.slave(vehicle=None, **keywords)
        except FAILURES as error:
            raise self.failure("fmi2Instantiate", error) from error
        self.vars, self.log_queue = self.car.vars, self.car.log_queue
        self.first_own = len(self.car._references)
        if self.under_pythonfmu:
            hold(self.log_queue, self.log_queue)  # they go on using it after a failed fmi2Reset

    def failure(self, function: str, error: BaseException) -> Failure:
        """Ends the run, and returns the exception to raise to the loader."""
        self.abandon()
        reason = str(error)
        if not isinstance(error, SimulationError):
            place = traceback.extract_tb(error.__traceback__)[-1].name
            reason = f"{type(error).__name__} in {place}: {reason}"
        message = f"{function}: {' '.join(reason.splitlines())}"
        if self.under_pythonfmu:
            # They release these on an exception and again when the instance is freed.
            hold(type(self), self, self.log_queue)
            # Entries left in the queue make them lose the exception's text.
            message = "\n".join([*(str(entry.msg) for entry in self.log_queue), message])
            self.log_queue.clear()
            if self.instance_name != LISTENING:  # with logging off they drop the message
                print(f"{self.instance_name}: {message}", file=sys.stderr, flush=True)
        return Failure(message)

    def abandon(self) -> None:
        self.mode = FAILED

    def allow(self, *modes: str) -> None:
        if self.mode not in modes:
            raise SimulationError(f"not allowed {self.mode}.")

    # Life cycle

    @_serves("fmi2SetupExperiment")
    def setup_experiment(self, start: float, stop: float | None, tolerance: float | None) -> None:
        self.allow(INSTANTIATED)
        if not isfinite(start) or not (stop is None or stop >= start):
            raise SimulationError("the start time must be finite, and not after the stop time.")
        self.time, self.stop_time = start, inf if stop is None else stop
        self.car.setup_experiment(start, stop, tolerance)

    @_serves("fmi2EnterInitializationMode")
    def enter_initialization_mode(self) -> None:
        self.allow(INSTANTIATED)
        self.mode = INITIALIZING
        self.car.enter_initialization_mode()

    @_serves("fmi2ExitInitializationMode")
    def exit_initialization_mode(self) -> None:
        self.allow(INITIALIZING)
        self.mode = STEPPING
        self.car.exit_initialization_mode()
        Slave.exit_initialization_mode(self.car)  # an override need not have called it

    @_serves("fmi2Terminate")
    def terminate(self) -> None:
        self.allow(STEPPING)
        self.mode = TERMINATED
        self.car.terminate()

    def do_step(self, time: float, step: float) -> bool:
        """The hot path, so it does without `_serves`."""
        # Wide enough for a host that keeps time in single precision.
        tolerance = 0.01 * step + 1e-6 * abs(self.time)
        try:
            if self.mode != STEPPING:
                self.allow(STEPPING)
            if not 0.0 <= step <= LONGEST_STEP:
                raise wrong_step(step)
            if not abs(time - self.time) <= tolerance:
                raise SimulationError(
                    f"the step starts at {time:g} s, but the FMU is at {self.time:g} s."
                )
            if time + step - tolerance > self.stop_time:
                raise SimulationError(f"the step goes past the stop time of {self.stop_time:g} s.")
            # Passed on, False would make fmpy return a shortened result with no error.
            if self.car.do_step(time, step) is False:
                raise SimulationError(f"{type(self.car).__name__}.do_step returned False.")
        except FAILURES as error:
            raise self.failure("fmi2DoStep", error) from error
        self.time = time + step
        return True

    # Variables. The core guards the model's, and these guard a subclass's own.

    get_real, set_real = _accessors(Real)
    get_integer, set_integer = _accessors(Integer)
    get_boolean, set_boolean = _accessors(Boolean)
    get_string, set_string = _accessors(String)

    def _get(self, kind: type, method: str, references: list[int]) -> list[Any]:
        self._check_types(kind, references)
        values = getattr(self.car, method)(references)
        if kind is Real and not all(map(isfinite, values)):
            wrong = next(r for r, v in zip(references, values, strict=True) if not isfinite(v))
            raise SimulationError(f"{self.vars[wrong].name} is no longer finite.")
        return values

    def _set(self, kind: type, method: str, references: list[int], values: list[Any]) -> None:
        self.allow(INSTANTIATED, INITIALIZING, STEPPING)
        self._check_types(kind, references)
        for reference, value in zip(references, values, strict=True):
            if reference >= self.first_own:
                self._check_own(self.vars[reference], value)
        getattr(self.car, method)(references, values)

    def _check_types(self, kind: type, references: list[int]) -> None:
        for reference in references:
            if not isinstance(self.vars.get(reference), kind):
                raise SimulationError(
                    f"no variable of this type has the value reference {reference % 2**32}."
                )

    def _check_own(self, variable: Any, value: Any) -> None:
        if variable.setter is None or not variable.requires_start(variable):
            raise SimulationError(f"{variable.name} is computed by the model and cannot be set.")
        if isinstance(variable, Real) and not isfinite(value):
            raise SimulationError(f"{variable.name} must be a finite number.")
        may_change = (
            variable.causality == Fmi2Causality.input
            or variable.variability == Fmi2Variability.tunable
        )
        if self.car._core.has_advanced and not may_change and value != variable.getter():
            raise SimulationError(f"{variable.name} cannot change during a run.")

    # Saved states are bytes from the start, so nothing can change them.

    @_serves("fmi2GetFMUstate")
    def _get_fmu_state(self) -> bytes:
        run = {"run": [self.mode, self.time, self.stop_time]}
        return self.car._fmu_state_to_bytes(self.car._get_fmu_state() | run)

    @_serves("fmi2SetFMUstate")
    def _set_fmu_state(self, data: bytes) -> None:
        state = self.read_state(data)
        self.mode, self.time, self.stop_time = state.pop("run")
        self.car._set_fmu_state(state)

    def read_state(self, data: bytes) -> dict[str, Any]:
        state = self.car._fmu_state_from_bytes(data)
        self.car._check_identity(state)
        return state

    # pythonfmu's loaders call these two on the class, where an exception would free the instance.
    # Under them, wrong bytes are therefore refused only when the state is set.
    _fmu_state_to_bytes = _fmu_state_from_bytes = bytes

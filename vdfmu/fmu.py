"""Running a built FMU in fmpy, by variable name."""

import contextlib
import io
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from ctypes import c_double, c_int, c_size_t, c_uint, c_void_p
from difflib import get_close_matches
from functools import cached_property, partial
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np

from fmus.export.description import TOOL
from fmus.export.platforms import FMI2_FOLDERS, host, runs_here
from fmus.hosted import LISTENING
from vdmodels.errors import InputError, SimulationError

# On ARM Linux fmpy announces that it has no logging proxy, which we do not use.
with contextlib.redirect_stdout(io.StringIO()):
    import fmpy
    from fmpy import fmi1, fmi2

LARGEST = 2_000_000_000  # bytes in an unpacked archive


class Fmu:
    """One of our archives, unpacked until `close`. Any number of simulations can share it."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._folder = tempfile.TemporaryDirectory(prefix="vdfmu-", ignore_cleanup_errors=True)
        self.folder = Path(self._folder.name)
        try:
            with zipfile.ZipFile(self.path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > LARGEST:
                    raise ValueError("it unpacks to more than 2 GB")
                archive.extractall(self.folder)
            self.description = fmpy.read_model_description(self.folder, validate=False)
        except Exception as error:  # fmpy raises plain exceptions
            self.close()
            reason = getattr(error, "strerror", None) or "not an FMU, or a damaged one"
            raise InputError(f"{path}: {reason}. Name a file from 'vdfmu build'.") from error
        if not (self.description.generationTool or "").startswith(TOOL):
            self.close()
            raise InputError(f"{path}: not built by vdfmu. Name a file from 'vdfmu build'.")
        self.variables = {variable.name: variable for variable in self.description.modelVariables}

    @cached_property
    def library(self) -> Path | None:
        """The binary for this machine, if the archive has one."""
        name = self.description.coSimulation.modelIdentifier + host().suffix
        folders = (FMI2_FOLDERS[host().system], str(host()))
        binaries = (self.folder / "binaries" / folder / name for folder in folders)
        return next((b for b in binaries if b.is_file() and runs_here(b.read_bytes())), None)

    def names(self, causality: str) -> list[str]:
        return [name for name, v in self.variables.items() if v.causality == causality]

    def variable(self, name: str) -> Any:
        if name not in self.variables:
            near = get_close_matches(name, self.variables, n=1, cutoff=0)[0]
            raise InputError(f"{self.path.name} has no variable '{name}'. Did you mean {near}?")
        return self.variables[name]

    def start(self, **values: float) -> "Simulation":
        """An initialized instance at time zero, with these parameters and inputs."""
        return Simulation(self, values)

    def close(self) -> None:
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()


class Simulation:
    """One running instance: `step(0.01, steer=0.02)`, then `simulation["yaw_rate"]`."""

    def __init__(self, fmu: Fmu, values: dict[str, float], time: float = 0.0) -> None:
        if fmu.library is None:
            raise InputError(f"{fmu.path} has no binary for {host()}. Build it for that platform.")
        self.fmu, self.time = fmu, time
        self.recorded = 0  # rows, by `play`
        self._messages: list[str] = []
        self.instance = fmi2.FMU2Slave(
            guid=fmu.description.guid,
            modelIdentifier=fmu.description.coSimulation.modelIdentifier,
            unzipDirectory=str(fmu.folder),
            libraryPath=str(fmu.library),
            instanceName=LISTENING,
        )
        self.instance.instantiate(callbacks=_callbacks(self._messages), loggingOn=True)
        try:
            with self._explained():
                self.instance.setupExperiment(startTime=time)
                self.set(**values)
                self.instance.enterInitializationMode()
                self.instance.exitInitializationMode()
        except BaseException:
            self.close()
            raise

    def set(self, **values: float) -> None:
        with self._explained():
            for name, value in values.items():
                variable = self.fmu.variable(name)
                if variable.type == "Boolean":
                    self.instance.setBoolean([variable.valueReference], [bool(value)])
                else:
                    self.instance.setReal([variable.valueReference], [value])

    def step(self, duration: float, **values: float) -> None:
        """Sets these inputs, then holds all inputs for `duration` seconds."""
        self.set(**values)
        with self._explained():
            self.instance.doStep(self.time, duration)
        self.time += duration

    def play(
        self,
        inputs: Sequence[str],
        values: np.ndarray,
        durations: np.ndarray,
        outputs: Sequence[str],
        recorded: np.ndarray,
        into: np.ndarray,
    ) -> None:
        """Many steps, at little cost beyond the FMU's own.

        Holds each row of `values` for its duration, which may be zero. After each step that is
        `recorded`, reads the `outputs` into the next row of `into`. An error keeps those rows.
        """
        if into.shape != (recorded.sum(), len(outputs)) or into.dtype != float:
            raise ValueError("`into` needs a row of floats for each recorded step")
        is_real = np.array([self.fmu.variable(name).type == "Real" for name in inputs], bool)
        reals = np.ascontiguousarray(values[:, is_real], float)
        flags = np.ascontiguousarray(values[:, ~is_real], c_int)
        flipped = np.any(np.diff(flags, axis=0, prepend=-1), axis=1)
        names = np.array(inputs)
        set_reals, set_flags, get = (
            self._transfer("fmi2SetReal", names[is_real].tolist()),
            self._transfer("fmi2SetBoolean", names[~is_real].tolist()),
            self._transfer("fmi2GetReal", outputs),
        )
        do_step = self._function("fmi2DoStep", c_double, c_double, c_int)
        component, targets = c_void_p(self.instance.component), iter(_addresses(into).tolist())

        columns = _addresses(reals), _addresses(flags), flipped, durations, recorded
        steps = zip(*(column.tolist() for column in columns), strict=True)
        with self._explained():
            for real, flag, flip, duration, record in steps:
                status = set_reals(real) or (flip and set_flags(flag))
                if duration and not status:
                    status = do_step(component, self.time, duration, 1)
                    self.time += 0 if status else duration
                if status or (record and (status := get(next(targets)))):
                    raise fmi1.FMICallException("a step", status)
                self.recorded += record

    def __getitem__(self, name: str) -> float:
        variable = self.fmu.variable(name)
        get = self.instance.getBoolean if variable.type == "Boolean" else self.instance.getReal
        with self._explained():
            return float(get([variable.valueReference])[0])

    def close(self) -> None:
        if self.instance.component:
            self.instance.freeInstance()
            self.instance.component = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def _function(self, name: str, *arguments: Any) -> Any:
        """An FMI function without fmpy's wrapper, which costs more than most calls do."""
        function = self.instance.dll[name]
        function.argtypes = (c_void_p, *arguments)
        return function

    def _transfer(self, name: str, variables: Sequence[str]) -> Callable[[int], int]:
        """A getter or setter of these variables, which takes the address of their values."""
        references = [self.fmu.variable(variable).valueReference for variable in variables]
        return partial(
            self._function(name, c_void_p, c_size_t, c_void_p),
            c_void_p(self.instance.component),
            (c_uint * len(references))(*references),
            c_size_t(len(references)),
        )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except fmi1.FMICallException as error:
            reason = self._messages[-1].split(": ", 1)[-1] if self._messages else str(error)
            when = f" at {round(self.time, 6):.15g} s" if self.time else ""
            raise SimulationError(f"{self.fmu.path.name}{when}: {reason}") from error


def _addresses(table: np.ndarray) -> np.ndarray:
    """Where each row starts in memory."""
    if not table.flags.c_contiguous:
        raise ValueError("the rows must be contiguous")
    return table.ctypes.data + table.strides[0] * np.arange(len(table), dtype=np.int64)


def _callbacks(messages: list[str]) -> Any:
    def log(_environment: Any, _name: bytes, status: int, _category: bytes, text: bytes) -> None:
        if status >= fmi2.fmi2Error:
            # pythonfmu's loaders put a line of their own first. The text is a printf format.
            line = text.decode(errors="replace").rpartition("\n")[2]
            messages.append(line.replace("%%", "%").replace("##", "#"))

    callbacks = fmi2.fmi2CallbackFunctions()
    callbacks.logger = fmi2.fmi2CallbackLoggerTYPE(log)
    callbacks.allocateMemory = fmi2.fmi2CallbackAllocateMemoryTYPE(fmpy.calloc)
    callbacks.freeMemory = fmi2.fmi2CallbackFreeMemoryTYPE(fmpy.free)
    return callbacks

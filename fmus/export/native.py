"""Native FMUs: the printed kernel, its table and the C runtime, compiled for each platform."""

from array import array
from pathlib import Path

from fmus.export import archive
from fmus.export.compiler import Source, libraries, runtime_source
from fmus.export.description import co_simulation, fmi2_description, seal
from fmus.export.platforms import Targets
from fmus.export.printer import as_c, render
from vdmodels.kernel import Kernel


def build_fmi2(kernel: Kernel, path: Path, targets: Targets) -> None:
    model, identifier, code = kernel.model, archive.identifier(path.stem), as_c(kernel)
    root = fmi2_description(model, path.stem, [co_simulation(identifier)])
    token, xml = seal(root, code, *(array("d", table).tobytes().hex() for table in model.tables))
    states = [model.variables.index(state.variable) for state in model.states]
    table = render("model.c", kernel=kernel, model=model, states=states, token=token)
    sources = [
        Source("kernel.c", code),
        Source("model.c", table, cached=False),
        runtime_source("core.c"),
        runtime_source("fmi2.c"),
    ]
    binaries = libraries(identifier, sources, targets.platforms)
    archive.write(path, {"modelDescription.xml": xml} | targets.fmi2_binaries(identifier, binaries))

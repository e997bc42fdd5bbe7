"""modelDescription.xml for FMI 2.0, the same for native and pythonfmu FMUs."""

import hashlib
import uuid
from collections.abc import Iterable
from importlib.metadata import version
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fmus.export.structure import Unknown, structure
from fmus.export.units import unit_definitions
from vdmodels.model import Model, Variable
from vdmodels.signals import UNLIMITED

CAUSALITIES = {"calculated": "calculatedParameter", "state": "local", "derivative": "local"}
TOOL = "vdfmu"


def fmi2_description(model: Model, name: str, interfaces: Iterable[Element]) -> Element:
    """Complete but for its GUID, which `seal` adds."""
    root = Element(
        "fmiModelDescription",
        fmiVersion="2.0",
        modelName="".join(c if c.isprintable() else "_" for c in name),
        guid="",
        description=model.description,
        generationTool=f"{TOOL} {version('vdfmu')}",
        variableNamingConvention="structured",
        numberOfEventIndicators="0",
    )
    root.extend(interfaces)
    root.append(unit_definitions(variable.signal.unit for variable in model.variables))
    SubElement(SubElement(root, "LogCategories"), "Category", name="logStatusError")
    SubElement(root, "DefaultExperiment", startTime="0", stopTime="10", stepSize="0.01")

    variables = SubElement(root, "ModelVariables")
    variables.extend(_variable(variable, i) for i, variable in enumerate(model.variables))
    for state in model.states:
        index = model.variables.index(state.variable) + 1
        variables[model.variables.index(state.derivative)][0].set("derivative", str(index))

    sections = SubElement(root, "ModelStructure")
    found = structure(model, states_are_known=root.find("ModelExchange") is not None)
    for tag, unknowns in zip(("Outputs", "Derivatives", "InitialUnknowns"), found, strict=True):
        if unknowns:
            SubElement(sections, tag).extend(_unknown(unknown) for unknown in unknowns)
    return root


def co_simulation(identifier: str, **flags: bool) -> Element:
    flags = {
        "needsExecutionTool": False,
        "canHandleVariableCommunicationStepSize": True,
        "canNotUseMemoryManagementFunctions": True,
        **flags,
    }
    attributes = {flag: str(value).lower() for flag, value in flags.items()}
    return Element("CoSimulation", {"modelIdentifier": identifier, **attributes})


def seal(root: Element, *code: str) -> tuple[str, bytes]:
    """Derives the GUID from the description and the code. Returns it and the file."""
    indent(root)
    digest = hashlib.sha256(tostring(root) + "".join(code).encode()).digest()
    guid = f"{{{uuid.UUID(bytes=digest[:16])}}}"
    root.set("guid", guid)
    return guid, tostring(root, "UTF-8", xml_declaration=True) + b"\n"


def _variable(variable: Variable, reference: int) -> Element:
    signal = variable.signal
    if variable.role in ("parameter", "calculated"):
        variability = "tunable" if signal.tunable else "fixed"
    else:
        variability = "discrete" if signal.boolean else "continuous"
    element = Element(
        "ScalarVariable",
        name=variable.name,
        valueReference=str(reference),
        description=signal.description,
        causality=CAUSALITIES.get(variable.role, variable.role),
        variability=variability,
    )
    if signal.boolean:
        SubElement(element, "Boolean", start=str(bool(signal.start)).lower())
        return element
    real = SubElement(element, "Real", unit=signal.unit)
    if variable.role in ("input", "parameter"):
        real.set("start", repr(float(signal.start)))
    for attribute, limit in (("min", signal.low), ("max", signal.high)):
        if abs(limit) < UNLIMITED and variable.role == "parameter":
            real.set(attribute, repr(float(limit)))
    return element


def _unknown(unknown: Unknown) -> Element:
    """FMI 2.0 refers to a variable by its place in the list, counted from 1."""
    dependencies = " ".join(str(reference + 1) for reference in unknown.dependencies)
    return Element("Unknown", index=str(unknown.reference + 1), dependencies=dependencies)

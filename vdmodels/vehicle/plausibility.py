"""Values that are within their own limits, but are in the wrong unit for a car of this mass."""

from vdmodels.vehicle.schema import Vehicle
from vdmodels.yamlfile import Entry

LEAST_POWER = 1.0  # W/kg; a loaded road train has twice that
STIFFNESS = (2.0, 1000.0)  # N/rad of an axle for each kg of vehicle; road cars have about 70


def refuse_implausible(vehicle: Vehicle, root: Entry) -> None:
    mass, power = vehicle.mass, vehicle.drive.max_power
    if mass is None:
        return
    if power and power < LEAST_POWER * mass and (entry := root.find("drive", "max_power")):
        raise entry.error(
            f"is {power:g} W, too little to move {mass:g} kg; if this is kW, write {power:g}e3"
        )
    for axle in ("front", "rear"):
        stiffness = getattr(vehicle, axle).cornering_stiffness
        entry = root.find(axle, "cornering_stiffness")
        if entry and not STIFFNESS[0] <= stiffness / mass <= STIFFNESS[1]:
            raise entry.error(
                f"is {stiffness:g} N/rad, which does not suit a mass of {mass:g} kg; write about "
                f"{70 * mass:.2g} (newtons per radian, for the whole axle), or correct the mass"
            )

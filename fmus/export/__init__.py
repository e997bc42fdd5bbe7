"""From a kernel to FMU archives. Nothing here knows a vehicle's physics."""

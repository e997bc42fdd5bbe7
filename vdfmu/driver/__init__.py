"""A driver for any rung, who knows only what the FMU's parameters and outputs tell."""

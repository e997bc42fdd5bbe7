"""Vehicle physics as symbolic equations. Nothing here knows FMI."""

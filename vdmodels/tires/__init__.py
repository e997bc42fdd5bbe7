"""Tires: force from slip and load, and how slip builds up as a wheel rolls."""

"""Scenarios for the real command line, on real machines."""

"""Machines and files of the kinds that break installers."""

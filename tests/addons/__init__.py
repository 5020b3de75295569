"""Add-ons: the catalogue's entries, and their life on a cluster."""

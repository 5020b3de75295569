"""The nested backend, on real lab clusters."""

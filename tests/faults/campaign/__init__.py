"""Kills Slipway at every step of each operation. `./x campaign` runs it."""

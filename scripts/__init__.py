"""The jobs of `./x`, one file each, and what they share."""

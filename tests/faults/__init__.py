"""What goes wrong around Slipway: kills, outages, full disks and damaged data."""

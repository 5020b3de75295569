"""The benchmark, which `./x bench` runs inside the lab."""

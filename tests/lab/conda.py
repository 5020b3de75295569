"""Programs from conda-forge. Only `lab build` needs this module, and with it py-rattler."""

import asyncio
from pathlib import Path

import rattler


def install(prefix: Path, cache: Path, *packages: str) -> None:
    async def solve_and_install() -> None:
        gateway = rattler.Gateway(cache_dir=cache / "index")
        system = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, gateway=gateway, virtual_packages=system)
        await rattler.install(records, prefix, cache / "packages", execute_link_scripts=False, show_progress=False)

    asyncio.run(solve_and_install())

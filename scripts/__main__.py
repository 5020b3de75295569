"""Chooses the job."""

import sys

from scripts import bench, build, campaign, contract, demo, lint, package, run, test, typescript

JOBS = {
    "demo": demo,
    "run": run,
    "test": test,
    "lint": lint,
    "types": typescript,
    "build": build,
    "bench": bench,
    "campaign": campaign,
    "package": package,
    "contract": contract,
}


def usage() -> str:
    lines = (f"  {name:8} {str(job.__doc__).splitlines()[0]}" for name, job in JOBS.items())
    return "\n".join(["usage: ./x JOB [--help]", "", *lines])


match sys.argv[1:]:
    case [name, *arguments] if name in JOBS:
        try:
            JOBS[name].main(arguments)
        except KeyboardInterrupt:
            sys.exit(130)
    case [] | ["-h" | "--help"]:
        print(usage())
    case [name, *_]:
        print(f"x: there is no job named {name}.\n{usage()}", file=sys.stderr)
        sys.exit(2)

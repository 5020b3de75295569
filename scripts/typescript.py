"""Write the window's TypeScript types again from the Rust ones."""

import os

from scripts.setup import Needs, prepare
from scripts.shell import cargo, options


def main(arguments: list[str]) -> None:
    options("types", __doc__).parse_args(arguments)
    prepare(Needs.BUILD)
    os.environ["UPDATE_TYPES"] = "1"
    cargo("test", "--workspace", "--locked", "--test", "app")

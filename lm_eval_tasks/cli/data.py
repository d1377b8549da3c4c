"""`lm-eval-logic data`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from lm_eval_tasks.data.files import DATA_VARIABLE, fill
from lm_eval_tasks.data.sources import SOURCES
from lm_eval_tasks.errors import LogicError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        default=os.environ.get(DATA_VARIABLE),
        help=f"the folder to fill or check (default: ${DATA_VARIABLE})",
    )


def run(arguments: Namespace) -> int:
    if not arguments.folder:
        raise LogicError(f"name the folder to fill, or set {DATA_VARIABLE}")
    folder = Path(arguments.folder).expanduser()
    for name, source in SOURCES.items():
        try:
            print(fill(folder, name))
        except LogicError as error:
            if not source.optional:
                raise
            print(f"left out {name}, which only `compare --published` needs: {error}")
    print(f"Ready. Set {DATA_VARIABLE}={folder.resolve()}")
    return 0

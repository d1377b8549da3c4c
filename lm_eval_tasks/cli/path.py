"""`lm-eval-logic path`"""

from argparse import ArgumentParser, Namespace

from lm_eval_tasks.tasks import TASKS


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(arguments: Namespace) -> int:
    print(TASKS)
    return 0

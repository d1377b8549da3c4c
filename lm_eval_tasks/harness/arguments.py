"""Read `--model_args` and the like with the harness's own reader, so that they mean the same."""

from argparse import ArgumentParser
from typing import Any

from lm_eval_tasks.harness.internals import MERGE_DICT_ACTION


class Pairs(MERGE_DICT_ACTION.get()):  # type: ignore[misc]
    def __call__(self, parser: ArgumentParser, *arguments: Any) -> None:
        try:
            super().__call__(parser, *arguments)
        except ValueError:  # its message would quote a key
            parser.error(f"--{self.dest} takes key=value pairs, or JSON with double quotes")

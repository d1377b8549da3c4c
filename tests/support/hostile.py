"""Replies that are meant to hurt a reader, each as a function of its length."""

import sys


def _repeat(piece, before="", after=""):
    return lambda length: before + piece * (length // len(piece)) + after


HOSTILE = {
    "prose": _repeat("and so on "),
    "one word": _repeat("a"),
    "spaces": _repeat(" ", after="x"),
    "lines": _repeat("\n", after="x"),
    "digits": _repeat("9", '{"solution": {"House 1": {"Name": ', "}}}"),
    "open braces": _repeat("{"),
    "nested braces": lambda n: "{" * (n // 2) + "}" * (n // 2),
    "nested objects": lambda n: '{"solution":' * (n // 13) + "1" + "}" * (n // 13),
    "nested lists": lambda n: '{"solution":' + "[" * (n // 2) + "]" * (n // 2) + "}",
    "many objects": _repeat('"House": {"Name": "x"} '),
    "quotes": _repeat("'a':'", "{", "}"),
    "bars": _repeat("|"),
    "table": _repeat("| 1 | x |\n", "| House | Name |\n"),
    "think tags": _repeat("<think></think>"),
    "answers": _repeat("The answer is "),
    "boxes": _repeat(r"\boxed{"),
    "underscores": _repeat("_", "a", "a"),
    "separators": _repeat("\n------ "),
}


def steps_taken(function, argument):
    """The function calls that it makes: a measure of work that load cannot change."""
    steps = 0

    def count(*_):
        nonlocal steps
        steps += 1

    function(argument)  # fill the caches
    sys.setprofile(count)
    try:
        function(argument)
    finally:
        sys.setprofile(None)
    return steps

"""Logic benchmarks for lm-evaluation-harness.

Imported at every interpreter start, on the way to the discovery hook: import nothing here.
The common generators and scorers are loaded from `public` on first use.
"""

__version__ = "0.3.0"

TYPE_CHECKING = False  # type checkers know the name, and importing `typing` would slow each start
if TYPE_CHECKING:
    from lm_eval_tasks.public import *  # noqa: F403
else:
    _PUBLIC = (
        "LogicError",
        "Size",
        "generate_ar_lsat",
        "generate_folio",
        "generate_mathgap",
        "generate_proofwriter",
        "generate_puzzle",
        "grade_choice",
        "grade_grid",
        "grade_number",
        "score_program",
    )

    def __getattr__(name: str) -> object:
        if name not in _PUBLIC:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from lm_eval_tasks import public

        return getattr(public, name)

"""Find the program in a reply, in any of the four languages.

Each module builds on the one before: `layouts`, `markup`, `lines`, `cues`, `drafts`, `choice`,
`premises`, `trimming`, `examples`, `program`.
"""

from lm_eval_tasks.solvers.programs.reading.program import (
    Program,
    detect_language,
    extract_program,
    read_program,
    same_program,
)

__all__ = ["Program", "detect_language", "extract_program", "read_program", "same_program"]

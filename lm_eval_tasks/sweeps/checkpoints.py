"""Which checkpoints the user's names and patterns mean."""

import glob
from collections.abc import Iterable
from fnmatch import filter as matching
from pathlib import Path

from lm_eval_tasks.errors import LogicError, excerpt
from lm_eval_tasks.runs.checkpoints import in_step_order, natural_key, step_of
from lm_eval_tasks.sweeps.layouts import hub_revision
from lm_eval_tasks.weights import model_files


def expand(arguments: Iterable[str], *, may_be_none: bool = False) -> list[str]:
    """Paths, patterns and the names of hosted models, each once and in step order."""
    names = []
    for argument in arguments:
        if not (found := _meant_by(argument)) and not may_be_none:
            raise LogicError(f"no checkpoint matches {argument}")
        names += found
    # A link such as `latest` gives way to the folder's own name.
    spellings: dict[str, str] = {}
    for name in sorted(names, key=_is_link):
        spellings.setdefault(location(name), name)
    return in_step_order(
        [name for name in dict.fromkeys(names) if spellings[location(name)] == name]
    )


def location(checkpoint: str) -> str:
    """The same for every path that leads to one checkpoint."""
    return str(Path(checkpoint).resolve()) if is_local(checkpoint) else checkpoint


def is_local(checkpoint: str) -> bool:
    return "://" not in checkpoint and Path(checkpoint).exists()


def _is_link(checkpoint: str) -> bool:
    return is_local(checkpoint) and Path(checkpoint).is_symlink()


def _meant_by(argument: str) -> list[str]:
    path = Path(argument).expanduser()
    if "://" in argument:
        return [argument]
    if path.exists():
        is_training = path.is_dir() and step_of(path.name) is None and not model_files(path)
        inside = [inner for inner in path.glob("*") if step_of(inner.name) is not None]
        return _models(inside) if is_training and _models(inside) else [str(path)]
    if not glob.has_magic(argument):
        return [argument]
    if (named := hub_revision(argument)) and not glob.has_magic(named[0]):
        return [f"{named[0]}@{revision}" for revision in _revisions(*named)]
    return _models(map(Path, glob.glob(str(path))))  # noqa: PTH207 (it may be absolute)


def _models(paths: Iterable[Path]) -> list[str]:
    return sorted((str(p) for p in paths if p.is_dir() or p.suffix == ".gguf"), key=natural_key)


def _revisions(model: str, pattern: str) -> list[str]:
    from huggingface_hub import list_repo_refs

    try:
        refs = list_repo_refs(model)
    except Exception as error:  # noqa: BLE001 (the Hub's HTTP library changes between releases)
        why = excerpt(str(error))
        raise LogicError(f"the revisions of {model} cannot be listed: {why}") from None
    names = {ref.name for ref in (*refs.branches, *refs.tags)}
    return sorted(matching(names, pattern), key=natural_key)

"""Open the places in which a run's replies are saved."""

import atexit
import logging
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from lm_eval_tasks.engine.decoding import Decoding
from lm_eval_tasks.engine.diagnostics.advice import is_often_truncated
from lm_eval_tasks.engine.journal import FILE_NAME, Journal, JournalStore, Store, WriteOnly
from lm_eval_tasks.errors import LogicError
from lm_eval_tasks.harness import output
from lm_eval_tasks.harness.backends.base import HarnessBackend
from lm_eval_tasks.harness.cache import own_cache
from lm_eval_tasks.harness.identity import model_identity
from lm_eval_tasks.runs.assignment import Assignment
from lm_eval_tasks.weights import Hashes

logger = logging.getLogger(__name__)


@contextmanager
def open_stores(
    backend: HarnessBackend, decodings: Sequence[Decoding], assignment: Assignment | None
) -> Iterator[list[Store]]:
    settings = {(d.options.journal, d.options.journal_batch, d.options.model_id) for d in decodings}
    if len(settings) > 1:
        raise LogicError("the tasks of one run must share journal, journal_batch and model_id")
    folder, batch, model_id = settings.pop()
    cached, paid = backend.lm is not backend.model, backend.pays
    if not (folder or cached or paid):
        yield []
        return
    if not backend.streams:
        backend.capacity = batch or backend.between_saves
    hashes = Hashes(assignment.hashes if assignment else None)
    identify = partial(model_identity, backend, model_id, hashes)
    identity = identify(assignment.weights if assignment else None)
    with ExitStack() as stack:
        stores: list[Store] = []
        if folder or paid:
            keeping = (
                _journal(backend, identity, Path(folder).expanduser(), assignment, identify)
                if folder
                else _temporary_journal(backend, identity, decodings)
            )
            stores.append(stack.enter_context(keeping))
        if cached:
            stores.append(stack.enter_context(own_cache(backend, identity)))
        yield stores


@contextmanager
def _journal(
    backend: HarnessBackend,
    identity: str,
    folder: Path,
    assignment: Assignment | None,
    identify: Callable[[], str],
) -> Iterator[Store]:
    """A sweep gives each model a file of its own, so that its workers never wait for a lock."""
    apart = folder / identity[:16]
    written, other = (apart, folder) if assignment else (folder, apart)
    with ExitStack() as stack:
        journal = stack.enter_context(Journal(written))
        store = JournalStore(journal, identity, backend.chat_template, backend.former_calls)
        if (other / FILE_NAME).exists():
            store.fallback = JournalStore(
                stack.enter_context(Journal(other, read_only=bool(assignment))),
                identify() if assignment else identity,
                backend.chat_template,
                backend.former_calls,
            )
        if assignment:
            store.before_saving = assignment.check_weights
        try:
            yield store
        except LogicError as error:
            if not store.found + store.saved or str(journal.path) in str(error):
                raise
            raise _with(error, f"The journal holds {store.found + store.saved:,} replies") from None
        logger.info("Found %s replies in the journal %s.", f"{store.found:,}", journal.path)
        if store.passed_over:
            logger.warning(
                "%s sampled replies in the journal are of another token budget, and were asked "
                "again: keeping those that had finished would favour short replies.",
                f"{store.passed_over:,}",
            )


@contextmanager
def _temporary_journal(
    backend: HarnessBackend, identity: str, decodings: Sequence[Decoding]
) -> Iterator[Store]:
    """A journal that is kept only if the run falls short: a server's replies are paid for."""
    folder = Path(tempfile.mkdtemp(prefix="lm-eval-logic-journal-"))
    logger.info("Until the run has ended, its replies are saved in the journal %s.", folder)
    with Journal(folder) as journal:
        store = JournalStore(journal, identity, backend.chat_template)
        try:
            yield WriteOnly(store)
        except BaseException as error:
            if not store.saved:
                shutil.rmtree(folder, ignore_errors=True)
            elif isinstance(error, LogicError):
                raise _with(error, _how_to_resume(store)) from None
            else:
                logger.warning(_how_to_resume(store))
            raise
    if any(d.tally.refusals or (d.is_greedy and is_often_truncated(d.tally)) for d in decodings):
        logger.warning(_how_to_resume(store))
    else:
        atexit.register(_discard, store)  # grading and writing the results may still fail


def _discard(store: JournalStore) -> None:
    ended_in_error = hasattr(sys, "last_value") and not hasattr(sys, "ps1")
    if ended_in_error or output.failures:
        logger.warning(_how_to_resume(store))
    else:
        shutil.rmtree(store.journal.path.parent, ignore_errors=True)


def _how_to_resume(store: JournalStore) -> str:
    folder = store.journal.path.parent
    return f"{store.saved:,} replies are saved: resume with the setting journal={folder}"


def _with(error: LogicError, sentence: str) -> LogicError:
    return LogicError(f"{str(error).rstrip('.')}. {sentence}.")

"""CPU time of the generators of `logic_fresh`, text included, beside reasoning-core."""

import random
import sys
import time
from functools import partial
from unittest.mock import patch

import reasoning_core
import yaml

from lm_eval_tasks.generators import ar_lsat, folio, mathgap, proofwriter
from lm_eval_tasks.recipe import build_method
from lm_eval_tasks.settings import Settings
from lm_eval_tasks.tasks.table import files

# Ours and its level, theirs and its level, how many of theirs to make, and the ratio to reach.
# Level 0 of multistep_nli has proofs of depth 2 to 3.
RIVALS = (
    ("ProofWriter, depth 3", proofwriter, 3, "multistep_nli", 0, 200, 20),
    ("LSAT game, 7 entities", ar_lsat, 7, "constraint_satisfaction", 2, 10, 20),
)
# From the highest default level to ten times that, where the generator goes so far.
GROWTH = {
    "ProofWriter": (proofwriter.generate_problem, "context", (5, 50, 500)),
    "mathgap_mixed": (partial(mathgap.generate_problem, "mixed"), "problem", (10, 60, 600)),
    "FOLIO": (folio.generate_problem, "context", (5, 30, 50)),
}


def timed(make, count):
    """CPU milliseconds for each of `count` things, and the things."""
    start = time.process_time()
    made = [make(index=index) for index in range(count)]
    return 1000 * (time.process_time() - start) / count, made


def theirs(name, level, count):
    """A problem and its prompt, without the token counts and hashes that its loop adds."""
    with patch("reasoning_core.template._load_tokenizer"):  # which would download a vocabulary
        task = reasoning_core.get_task(name)
    task.config.set_level(level)
    random.seed(0)
    return timed(lambda index: task.render_prompt(task.generate_entry().metadata), count)[0]


def beside_reasoning_core():
    print(
        f"{'':<24}{'ms':>8}  {'reasoning-core ' + reasoning_core.__version__:<26}{'ms':>8}  ratio"
    )
    reached = True
    for title, generator, level, rival, rival_level, count, aim in RIVALS:
        mine, _ = timed(partial(generator.generate_problem, level), 600)
        other = theirs(rival, rival_level, count)
        print(f"{title:<24}{mine:>8.2f}  {rival:<26}{other:>8,.1f}  {other / mine:.0f} (aim {aim})")
        reached &= other / mine >= aim
    return reached


def growth():
    print(f"\n{'':<16}{'level':>6}{'ms':>8}{'words':>8}{'µs a word':>11}")
    for title, (generate, key, levels) in GROWTH.items():
        for level in levels:
            ms, problems = timed(partial(generate, level), max(20, 3000 // level))
            words = sum(len(problem[key].split()) for problem in problems) / len(problems)
            print(f"{title:<16}{level:>6}{ms:>8.2f}{words:>8,.0f}{1000 * ms / words:>11.2f}")


def whole_group():
    configs = {
        config.get("group") or config["task"]: config
        for config in map(yaml.safe_load, files().values())
    }
    print(f"\n{'':<24}{'problems':>8}{'seconds':>9}")
    total = 0
    for entry in configs["logic_fresh"]["task"]:
        name, given = (entry, {}) if isinstance(entry, str) else (entry["task"], entry["logic"])
        problems = build_method(configs[name]["recipe"], Settings(**given)).benchmark.problems()
        start = time.process_time()
        count = len(list(problems))
        total += (seconds := time.process_time() - start)
        print(f"{name:<24}{count:>8}{seconds:>9.2f}")
    print(f"{'logic_fresh':<32}{total:>9.2f}")


if __name__ == "__main__":
    fast_enough = beside_reasoning_core()
    growth()
    whole_group()
    sys.exit(not fast_enough)

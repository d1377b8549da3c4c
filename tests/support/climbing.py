"""Simulated models, and how well their frontiers are found."""

import math
import random
from statistics import NormalDist, fmean

from lm_eval_tasks.benchmarks.datasets import DATASETS
from lm_eval_tasks.solvers.zebra import Size
from lm_eval_tasks.stats.frontier import Trial, choose_rungs, estimate, stage_sizes

SIZES = DATASETS["zebralogic_generated"].test_sets["zebralogic_frontier"]["sizes"]
ZEBRA = [math.log10(Size.parse(size).search_space) for size in SIZES]
DEPTHS = DATASETS["proofwriter_generated"].test_sets["proofwriter_frontier"]["levels"]


# Each curve gives the chance of knowing the answer at a multiple of the frontier's difficulty.
def logistic(slope, lapses=0.0):
    return lambda times: (1 - lapses) / (1 + (1 - 2 * lapses) * times**slope)


def slipping(times):
    """Each step of the work can go wrong by itself."""
    return 0.5**times


def weibull(times):
    return 0.5 ** (times**3)


def probit(times):
    return NormalDist(0, 0.35).cdf(-math.log(times))


def climb(curve, frontier, luck, *, ladder=ZEBRA, chance=0.0, stages=None):
    trials = []
    for size in stages or stage_sizes(200):
        for rung in choose_rungs(ladder, trials, size):
            right = chance + (1 - chance) * curve(ladder[rung] / frontier)
            trials.append(Trial(ladder[rung], luck.random() < right, chance))
    return estimate(trials)


def simulate(curve, runs, **options):
    """The coverage, and the root mean square error in the logarithm, for frontiers of 3 to 50."""
    luck, covered, errors = random.Random(0), [], []
    for run in range(runs):
        frontier = 3 * (50 / 3) ** ((run + 0.5) / runs)
        found = climb(curve, frontier, luck, **options)
        covered.append((found.low or 0) <= frontier <= (found.high or math.inf))
        errors.append(math.log(found.centre / frontier) ** 2)
    return fmean(covered), math.sqrt(fmean(errors))

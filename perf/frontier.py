"""How well 200 replies find the frontiers of simulated models."""

import math
import sys

from tests.support.climbing import DEPTHS, logistic, probit, simulate, slipping, weibull

THREE_OPTIONS = {"ladder": DEPTHS, "chance": 1 / 3}


def main(runs):
    for slope, lapses in ((2.5, 0), (4, 0), (4, 0.08), (3.6, 0.06), (6, 0.15)):
        curve = logistic(slope, lapses)
        coverage, error = simulate(curve, runs)
        _, even = simulate(curve, runs, stages=[600])
        floor = 2 / (slope * math.sqrt(200))
        print(
            f"slope {slope}, lapses {lapses:.0%}: coverage {coverage:.1%}, error {error:.3f} = "
            f"{error / floor:.2f} floors; 600 spread evenly: {even:.3f}",
            flush=True,
        )
    for name, curve, options in (
        ("a slip in any step", slipping, {}),
        ("Weibull", weibull, {}),
        ("probit", probit, {}),
        ("three options, slope 4", logistic(4), THREE_OPTIONS),
        ("three options, slope 4, lapses 8%", logistic(4, 0.08), THREE_OPTIONS),
    ):
        coverage, error = simulate(curve, runs, **options)
        print(f"{name}: coverage {coverage:.1%}, error {error:.3f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)

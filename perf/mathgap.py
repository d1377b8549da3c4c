"""CPU time of the MathGAP generator, as problems widen."""

import statistics
import time

from lm_eval_tasks.generators.mathgap import generate_problem

# From the paper's largest level to at least ten times its width.
GROWTH = {
    "comparison": (10, 30, 110, 1000),
    "transfer": (10, 30, 110, 1000),
    "partwhole": (11, 33, 110, 1000),
    "nonlinear": (6, 8, 9, 10),
}
BATCHES = 9
BATCH_SIZE = 20


def measure(family: str, level: int) -> tuple[float, float]:
    """CPU milliseconds per problem in the median batch, and the mean width."""
    times, widths = [], []
    for seed in range(BATCHES):
        start = time.process_time()
        for index in range(BATCH_SIZE):
            widths.append(generate_problem(family, level, seed=seed, index=index)["width"])
        times.append((time.process_time() - start) * 1000 / BATCH_SIZE)
    return statistics.median(times), statistics.fmean(widths)


def main() -> None:
    print(f"{'family':<12}{'level':>6}{'ms':>10}{'width':>14}{'µs per fact':>14}")
    for family, levels in GROWTH.items():
        for level in levels:
            ms, width = measure(family, level)
            print(f"{family:<12}{level:>6}{ms:>10.3f}{width:>14,.0f}{ms * 1000 / width:>14.1f}")


if __name__ == "__main__":
    main()

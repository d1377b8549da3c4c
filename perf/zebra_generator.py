"""CPU time per generated puzzle, text included, beside reasoning-gym in the same process."""

import time

from reasoning_gym.logic.zebra_puzzles import ZebraConfig, ZebraDataset

from lm_eval_tasks.generators.zebra import generate_puzzle
from lm_eval_tasks.solvers.zebra import Size


def milliseconds(make, count):
    start = time.process_time()
    for index in range(count):
        make(index)
    return 1000 * (time.process_time() - start) / count


def ours(side, count):
    return milliseconds(lambda index: generate_puzzle(Size(side, side), index=index), count)


def main():
    gym = ZebraDataset(ZebraConfig(num_people=6, num_characteristics=6, seed=0))
    theirs, mine = milliseconds(gym.__getitem__, 10), ours(6, 200)
    print(f"6x6: {mine:.1f} ms (reasoning-gym {theirs:,.0f} ms, {theirs / mine:.0f} times as long)")
    print(f"10x10: {ours(10, 20):.0f} ms; 12x12: {ours(12, 10):.0f} ms")


if __name__ == "__main__":
    main()

"""A run's wall time over that of a client with no barrier, which sends the same requests.

A loopback server takes a lognormal time for each request, the same for both clients.
"""

import json
import logging
import math
import multiprocessing
import random
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import requests

from lm_eval_tasks.engine.driver import Driver
from lm_eval_tasks.harness.backends.api import Api
from tests.support.runs import run
from tests.support.servers import model_server

# Task, problems, journal, concurrency, and the median seconds of a reply.
ROWS = [
    ("zebralogic", 1000, True, 32, 0.4),
    ("zebralogic_bon", 1000, True, 32, 0.12),
    ("zebralogic_bon", 40, False, 64, 0.4),
    ("zebralogic_self_verify", 1000, True, 32, 0.4),
    ("folio_logiclm_pp", 204, False, 64, 1.0),
]
PROGRAM = "Premises:\n∀x (Dog(x) → Loyal{0}(x))\nDog(rex)\nConclusion:\nLoyal{0}(rex)"


def answer(payload):
    chance = random.Random(json.dumps([payload["messages"], payload["seed"]]))
    tail, median = payload["model"].split()
    medians = min(math.exp(chance.gauss(0, 1)), 8)
    time.sleep(float(median) * (50 if tail == "heavy" and chance.random() < 0.003 else medians))
    if "Which program is more faithful" in payload["messages"][-1]["content"]:
        return "Answer: " + chance.choice("AB")
    return PROGRAM.format(chance.randrange(1000))


def serve(addresses):
    with model_server(answer) as server:
        addresses.put(server.chat["base_url"])
        while True:
            time.sleep(1)
            server.payloads.clear()
            server.headers.clear()


def ours(task, problems, logic, model_args):
    """The seconds that the driver takes, and each conversation's requests in turn."""
    chains, seconds = defaultdict(list), []
    submit, drive = Api.submit, Driver.run

    def watched(backend, calls):
        for call in calls:
            chains[call.problem_id, call.sample].append(call)
        submit(backend, calls)

    def timed(*arguments):
        start = time.perf_counter()
        drive(*arguments)
        seconds.append(time.perf_counter() - start)

    with mock.patch.object(Api, "submit", watched), mock.patch.object(Driver, "run", timed):
        options = {"limit": problems, "apply_chat_template": True, "bootstrap_iters": 0}
        run("local-chat-completions", task, logic, model_args=model_args, **options)
    return seconds[0], list(chains.values())


def without_barrier(chains, model_args):
    ended = threading.Semaphore(0)

    def ask(chain):
        call, *rest = chain
        payload = {
            "messages": json.loads(call.prompt.prompt),
            "seed": call.kwargs.get("seed", 1234),
        }
        try:
            requests.post(model_args["base_url"], json=payload | {"model": model_args["model"]})
        finally:
            pool.submit(ask, rest) if rest else ended.release()

    start = time.perf_counter()
    with ThreadPoolExecutor(model_args["num_concurrent"]) as pool:
        for chain in chains:
            pool.submit(ask, chain)
        for _ in chains:
            ended.acquire()
    return time.perf_counter() - start


def main():
    logging.disable(logging.WARNING)
    addresses = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=(addresses,), daemon=True).start()
    address = addresses.get()
    for task, problems, journal, concurrency, median in [
        ROWS[int(n)] for n in sys.argv[1:]
    ] or ROWS:
        for tail in ("mild", "heavy"):
            model_args = {"model": f"{tail} {median}", "base_url": address}
            model_args["num_concurrent"] = concurrency
            with tempfile.TemporaryDirectory() as folder:
                seconds, chains = ours(
                    task, problems, {"journal": folder} if journal else {}, model_args
                )
            baseline = without_barrier(chains, model_args)
            print(
                f"{task}, {problems:,} problems, {sum(map(len, chains)):,} requests in up to "
                f"{max(map(len, chains))} turns, concurrency {concurrency}, {tail}: "
                f"{seconds:.1f} s over {baseline:.1f} s = {seconds / baseline:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()

"""The CPU time of a batch of queries from Python, beside the share of the engine's threads.

The calling thread only converts graphs and wraps hits, so its time is what Python adds.

Usage: python batch.py STORE QUERIES.jsonl
"""

import json
import sys
import time
from pathlib import Path

import edgematch

ROUNDS = 15


def main(path: str, file: str) -> None:
    store, graphs = edgematch.open(path, threads=1), edgematch.read(Path(file))
    forms: dict[str, edgematch.Graphs] = {
        "Graph": graphs,
        "dictionary": [json.loads(line) for line in Path(file).read_text("utf-8").splitlines()],
        "networkx": [graph.to_networkx() for graph in graphs],
    }
    for name, queries in forms.items():
        totals, callers = [], []
        for _ in range(ROUNDS):
            total, caller = time.process_time(), time.thread_time()
            store.search_batch(queries, k=10)
            callers.append(time.thread_time() - caller)
            totals.append(time.process_time() - total)
        total, engine = min(totals), min(totals) - min(callers)
        print(f"{name:10} {1e3 * total:8.2f} ms, engine {1e3 * engine:8.2f} ms, ratio {total / engine:.2f}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])

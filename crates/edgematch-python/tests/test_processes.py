"""Threads, Ctrl-C and worker processes."""

import json
import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import networkx as nx
import pytest

import edgematch
from collection import graphs
from edgematch import Store


def test_ctrl_c_ends_a_call_that_would_never_end() -> None:
    store = edgematch.create(None, nx.random_regular_graph(5, 60, seed=1))
    query = nx.random_regular_graph(5, 60, seed=2)
    # The timer's thread can run only if the call has released the GIL.
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    # A job in the background starts with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            store.search(query, distance="edit", budget=10**9)
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert len(store.search(query)) == 1


def test_threads_share_a_store() -> None:
    store = edgematch.create(None, graphs(10), threads=1)

    def work(seed: int) -> float:
        store.add(graphs(10, seed))
        return store.search_batch(graphs(2, seed), 1)[0][0].distance

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(1, 9))) == [0] * 8
    assert len(store) == 90


def work(store: Store, file: Path) -> Any:
    """Calls every part that runs on several threads."""
    own = edgematch.create(None, file)
    own.add(graphs(600, seed=8))
    own.refit()
    own.compact()
    own.check()
    mined = store.matrix().sum(), store.join(1), store.cluster().labels.tolist(), store.neighbors().nnz
    learned = store.classify(by="class"), store.tune(by="class", where="size = 2")
    return len(own), store.search_batch(file, 1)[:5], store.match_batch(graphs(5, seed=4)), mined, learned


def send_work(pipe: Any, store: Store, file: Path) -> None:
    pipe.send(work(store, file))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("start", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_worker_process_goes_on(store: Store, tmp_path: Path, start: str) -> None:
    file = tmp_path / "graphs.jsonl"
    file.write_text("\n".join(map(json.dumps, graphs(1500, seed=7))))
    expected, context = work(store, file), multiprocessing.get_context(start)
    ours, theirs = context.Pipe()
    worker = context.Process(target=send_work, args=(theirs, store, file), daemon=True)
    worker.start()
    theirs.close()
    assert ours.poll(120), "the worker hangs"
    assert ours.recv() == expected
    worker.join()
    assert store.path.exists()


def test_a_snapshot_says_why_it_stays_in_its_process(store: Store, monkeypatch: pytest.MonkeyPatch) -> None:
    snapshot = store.snapshot()
    monkeypatch.setattr("os.getpid", lambda: -1)
    with pytest.raises(edgematch.Error, match="take a new snapshot"):
        snapshot.ids()

"""Shards on a cluster of two worker processes answer as one store does."""

import json
import random
from pathlib import Path
from typing import Any

import dask.bag
import networkx as nx
import pytest
from distributed import Client

import edgematch
import edgematch.dask
from collection import graph, graphs


def test_shards_answer_as_one_store(client: Client, tmp_path: Path) -> None:
    rng = random.Random(0)
    # Ids fall, so that their order is not the insertion order, and some graphs have none.
    everything = [graph(rng, None if place % 7 == 6 else str(999 - place)) for place in range(200)]
    everything[-1]["graph"]["rare"] = 1
    (tmp_path / "first.jsonl").write_text("\n".join(map(json.dumps, everything[:5])))
    parts = [tmp_path / "first.jsonl", everything[5:90], [], dask.delayed(list)(everything[90:])]
    edgematch.dask.create(tmp_path / "shards", parts, weights={"x": 2})
    shards, one = edgematch.dask.open(tmp_path / "shards"), edgematch.create(None, everything, weights={"x": 2})
    assert (len(shards), len(shards.paths), shards.schema) == (200, 3, one.schema)

    queries = graphs(20, seed=1)
    questions: list[dict[str, Any]] = [
        {},
        {"k": 0},
        {"k": 500},
        {"radius": 2},
        {"where": "class = 'A' AND rare IS NULL"},
        {"where": "rare = 1"},
        {"distance": "edit"},
    ]
    for question in questions:
        assert shards.search_batch(queries, **question) == one.search_batch(queries, **question)
    assert shards.match_batch(queries, 15, combine="min") == one.match_batch(queries, 15, combine="min")
    assert [hit.graph for hit in shards.search(queries[0])] == [hit.graph for hit in one.search(queries[0])]
    assert shards.match(queries[0])[0].partners == one.match(queries[0])[0].partners
    with pytest.raises(ValueError, match="no graph has a property"):
        shards.search(queries[0], where="absent = 1")
    with pytest.raises(FileExistsError):
        edgematch.dask.create(tmp_path / "shards", parts)


def test_a_bag_is_sharded_under_the_schema_of_a_sample(client: Client, tmp_path: Path) -> None:
    texts = [f"{'C' * length}{end}" for length in range(1, 9) for end in ["O", "N", "c1ccccc1"]]
    shards = edgematch.dask.create(tmp_path, dask.bag.from_sequence(texts, npartitions=3), sample=6)
    assert shards.search_batch(texts) == edgematch.create(None, texts, schema=shards.schema).search_batch(texts)


def test_an_undecided_graph_counts_only_if_it_could_be_a_hit(client: Client, tmp_path: Path) -> None:
    query, other = nx.random_regular_graph(4, 30, seed=1), nx.random_regular_graph(4, 32, seed=2)
    shards = edgematch.dask.create(tmp_path, [[other], [query]])
    assert shards.search(query, 1, distance="edit", budget=5).ids == ["#1"]
    with pytest.raises(edgematch.UndecidedError) as raised:
        shards.search(query, 2, distance="edit", budget=5)
    assert (raised.value.hits.ids, [bounds.b for bounds in raised.value.bounds]) == (["#1"], ["#0"])

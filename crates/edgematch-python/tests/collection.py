"""Seeded graphs, and the scan against which answers are held."""

import random
from typing import Any

import edgematch

NodeLink = dict[str, Any]


def graph(rng: random.Random, id: str | None, size: int | None = None) -> NodeLink:
    """Values are coarse, so that ties are common. The class shows in `x`, and not in `label`."""
    size, kind = size or rng.randint(1, 4), rng.choice("AB")
    nodes = [{"id": at, "x": rng.randint(0, 1) + (kind == "B"), "label": rng.choice("CN")} for at in range(size)]
    edges = [{"source": rng.randrange(at), "target": at, "w": rng.choice([0.5, 1.5])} for at in range(1, size)]
    properties = {"class": kind, "size": size} | ({} if id is None else {"id": id})
    return {"directed": False, "multigraph": False, "graph": properties, "nodes": nodes, "edges": edges}


def graphs(count: int, seed: int = 0, size: int | None = None) -> list[NodeLink]:
    rng = random.Random(seed)
    return [graph(rng, f"g{seed}-{place}", size) for place in range(count)]


def scan(store: edgematch.Store, query: Any, **options: Any) -> list[tuple[str, float]]:
    return sorted(((id, store.distance(query, id, **options)) for id in store), key=lambda row: row[1])


def rows(hits: edgematch.Hits[edgematch.Hit]) -> list[tuple[str, float]]:
    return [(hit.id, hit.distance) for hit in hits]

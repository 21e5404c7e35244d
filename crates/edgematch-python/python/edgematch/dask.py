"""A collection in shards on a Dask cluster, which answers as one store of all its graphs would.

The shards are ordinary stores under one schema, in a folder that every worker can reach. Each holds one run of the
collection, so the order of the shards and the order inside each make the insertion order, which breaks ties.
"""

import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, Unpack
from uuid import uuid4

from distributed import Client, Future, get_client, wait

from . import _store
from ._arguments import (
    GraphLike,
    PathLike,
    SchemaOptions,
    is_directed,
    schema_options,
)
from ._errors import InputError
from ._functions import read
from ._hits import Copy
from ._native import Comparer, Graph
from ._searching import Finder, Searcher

__all__ = ["Shards", "create", "open"]

_INDEX = "shards.json"


class Shards(Searcher):
    """A sharded collection, from `create` or `open`. Under the edit distance, each shard has a `budget` of its own."""

    def __init__(self, client: Client, folder: Path, index: dict[str, Any]) -> None:
        self.paths: list[Path] = [folder / name for name in index["shards"]]
        self.schema: dict[str, Any] = index["schema"]
        self._size: int = index["graphs"]
        self._cluster = _Cluster(client, self.paths, {"directed": self.schema["directed"], "regions": index["regions"]})

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<Shards: {len(self)} graphs in {len(self.paths)} stores>"

    def _finder(self) -> Finder:
        return self._cluster


@dataclass
class _Cluster:
    """Answers a batch of queries with one task for each shard."""

    client: Client
    paths: list[Path]
    reading: dict[str, Any]

    def convert(self, graph: GraphLike) -> Graph:
        first, *others = read([graph], **self.reading)
        if others:
            raise InputError(f"{graph}: there are {1 + len(others)} graphs here, but one is wanted")
        return first

    def search(self, queries: Iterable[GraphLike], k: int, radius: float | None, *settings: Any) -> list[Copy]:
        answers = self._ask("search", queries, k, radius, *settings)
        return [_merge(parts, k if radius is None else None, sign=1) for parts in answers]

    def best_matches(self, queries: Iterable[GraphLike], k: int, *settings: Any) -> list[Copy]:
        return [_merge(parts, k, sign=-1) for parts in self._ask("best_matches", queries, k, *settings)]

    def _ask(self, call: str, queries: Iterable[GraphLike], *settings: Any) -> Iterable[Sequence[Copy]]:
        """For each query, the answer of each shard."""
        question = _Opaque((read(queries, **self.reading), *settings))
        tasks = [self.client.submit(_answer, path, call, question, pure=False) for path in self.paths]
        return zip(*self.client.gather(tasks), strict=True)


class _Opaque:
    """Keeps Dask from searching a value for tasks, and from rebuilding its containers."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _answer(path: Path, call: str, question: _Opaque) -> list[Copy]:
    return [Copy.of(found) for found in getattr(_store.open(path)._view(), call)(*question.value)]


def _merge(parts: Sequence[Copy], k: int | None, sign: int) -> Copy:
    """The best `k` of all shards' answers to one query, by rising `sign` times value."""
    ranked = sorted(
        (sign * value, shard, place) for shard, part in enumerate(parts) for place, (_, value) in enumerate(part.rows)
    )
    kept = [(parts[shard], place) for _, shard, place in ranked[:k]]
    # A graph that one shard left undecided does not matter if the others have k that are surely nearer.
    last = ranked[k - 1][0] if k and len(kept) == k else float("inf")
    filtered, candidates, refined, seconds = zip(*(part.stats for part in parts), strict=True)
    return Copy(
        parts[0].query,
        [part.rows[place] for part, place in kept],
        (sum(filtered), sum(candidates), sum(refined), sum(seconds)),
        [bounds for part in parts for bounds in part.undecided if bounds[2] <= last],
        [part.graphs[place] for part, place in kept],
        [part.matchings[place] for part, place in kept],
    )


def create(
    folder: PathLike,
    partitions: Any,
    *,
    client: Client | None = None,
    sample: int = 100_000,
    regions: str | None = None,
    **options: Unpack[SchemaOptions],
) -> Shards:
    """Builds a shard from each partition, in a new or empty folder that every worker can reach.

    `partitions` is a Dask bag, or an iterable whose items are paths, lists of graphs, or futures or delayed values of
    those. Each must fit in a worker's memory, and is read twice. Ids must be unique across them. Unless a whole
    `schema` is given, it is fitted to about `sample` graphs, drawn evenly from the partitions.
    """
    client, folder, choices = client or get_client(), Path(folder).absolute(), schema_options(options)
    if hasattr(partitions, "to_delayed"):
        partitions = partitions.to_delayed()
    elif isinstance(partitions, str | Path):
        raise TypeError("`partitions` is a list with an item for each shard, not one path")
    parts = [_remote(client, part) for part in partitions]
    client.submit(_claim, folder, pure=False).result()
    reading, share = _Opaque({"directed": is_directed(choices), "regions": regions}), -(-sample // max(len(parts), 1))

    surveys = client.gather([client.submit(_survey, part, reading, share, pure=False) for part in parts])
    sizes = [size for size, _, _ in surveys]
    if not any(sizes):
        raise InputError("the partitions hold no graph")
    schema = json.loads(Comparer([graph for _, drawn, _ in surveys for graph in drawn], choices).schema())
    plan = _Opaque((schema, sorted({name for _, _, names in surveys for name in names})))

    runs = enumerate(zip(parts, sizes, accumulate(sizes, initial=0), strict=False))
    shards = {f"{number:05}.em": (part, first) for number, (part, size, first) in runs if size}
    built = [
        client.submit(_build, folder / name, part, reading, plan, first, pure=False)
        for name, (part, first) in shards.items()
    ]
    wait(built)
    client.gather(built)
    # The index comes last, so that a failed build cannot be opened.
    index = {"shards": list(shards), "graphs": sum(sizes), "regions": regions, "schema": schema}
    client.submit(Path.write_text, folder / _INDEX, json.dumps(index, indent=1), "utf-8", pure=False).result()
    return Shards(client, folder, index)


def open(folder: PathLike, *, client: Client | None = None) -> Shards:
    """Opens what `create` built. Only the workers need to reach the folder."""
    client, folder = client or get_client(), Path(folder).absolute()
    return Shards(
        client, folder, json.loads(client.submit(Path.read_text, folder / _INDEX, "utf-8", pure=False).result())
    )


def _remote(client: Client, part: Any) -> Any:
    """A partition as the argument of a task."""
    if isinstance(part, Future):
        return part
    return client.compute(part) if hasattr(part, "__dask_graph__") else _Opaque(part)


def _claim(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise FileExistsError(f"{folder}: the folder is not empty")


def _graphs(part: Any, reading: _Opaque) -> list[Graph]:
    return read(part.value if isinstance(part, _Opaque) else part, **reading.value)


def _survey(part: Any, reading: _Opaque, share: int) -> tuple[int, list[Graph], set[str]]:
    """A partition's size, a sample of it in order, and the names of its properties."""
    graphs = _graphs(part, reading)
    drawn = sorted(random.Random(0).sample(range(len(graphs)), min(share, len(graphs))))
    return len(graphs), [graphs[place] for place in drawn], {name for graph in graphs for name in graph.properties}


def _build(path: Path, part: Any, reading: _Opaque, plan: _Opaque, first: int) -> None:
    graphs, (schema, names) = _graphs(part, reading), plan.value
    ids = [None if graph.id.strip() else f"#{place}" for place, graph in enumerate(graphs, first)]
    store = _store.create(path, graphs, ids=ids, schema=schema)
    # A store refuses a condition on a property that it has never seen, so each shard is shown those of all.
    if set(names) - {name for graph in graphs for name in graph.properties}:
        guest = Graph(id=str(uuid4()), properties=dict.fromkeys(names, 0), directed=schema["directed"])
        store.add(guest)
        store.delete(guest.id)

"""Everything that reads a store."""

import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import (
    Distance,
    GraphLike,
    Graphs,
    PathLike,
    count,
    edit_budget,
    how_many,
    several,
)
from ._errors import Error, UndecidedError
from ._hits import Hit, Match
from ._native import Comparer, Graph
from ._pairs import EditPath, Explanation, find_edits, measure
from ._results import Clustering, Fitness, NearPair, Prediction, Tuning
from ._searching import Finder, Searcher

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class Reader(Searcher):
    """The calls that stores and snapshots share."""

    def _view(self) -> _native.Snapshot:
        raise NotImplementedError

    def _finder(self) -> Finder:
        return self._view()

    def __len__(self) -> int:
        return len(self._view())

    def __contains__(self, id: object) -> bool:
        return isinstance(id, str | int) and self._view().contains(str(id))

    def __getitem__(self, id: str | int) -> Graph:
        return self._view().get(str(id))

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids())

    def get(self, id: str | int) -> Graph | None:
        """The graph with this id, as it was loaded, if there is one."""
        view = self._view()
        return view.get(str(id)) if view.contains(str(id)) else None

    def ids(self, *, where: str | None = None) -> list[str]:
        """The ids in insertion order, which is that of the rows and columns of `matrix` and `neighbors`."""
        return self._view().ids(where)

    def graphs(self, *, where: str | None = None) -> Iterator[Graph]:
        """The graphs in insertion order."""
        view = self._view()
        return map(view.get, view.ids(where))

    @property
    def schema(self) -> dict[str, Any]:
        """What is compared: complete, and accepted by `schema=`."""
        schema: dict[str, Any] = json.loads(self._view().schema())
        return schema

    def _both(self, *given: GraphLike | Hit | Match) -> tuple[Comparer, Graph, Graph]:
        view = self._view()

        def resolve(graph: GraphLike | Hit | Match) -> Graph:
            if isinstance(graph, Hit | Match):
                return graph.graph
            return view.get(graph) if isinstance(graph, str) and view.contains(graph) else view.convert(graph)

        a, b = map(resolve, given)
        return view.comparer(), a, b

    def explain(self, a: GraphLike | Hit | Match, b: GraphLike | Hit | Match) -> Explanation:
        """The matching behind a distance. Each side is a hit, the id of a stored graph, or any other graph."""
        return Explanation(*self._both(a, b))

    def distance(
        self,
        a: GraphLike | Hit | Match,
        b: GraphLike | Hit | Match,
        *,
        distance: Distance = "matching",
        budget: int | None = None,
    ) -> float:
        """The very distance that a search reports. The sides are given as to `explain`."""
        return measure(*self._both(a, b), distance, budget)

    def edit_path(
        self, a: GraphLike | Hit | Match, b: GraphLike | Hit | Match, *, budget: int | None = None
    ) -> EditPath:
        """The edits behind an edit distance. The sides are given as to `explain`."""
        return find_edits(*self._both(a, b), budget)

    def join(
        self, radius: float, *, where: str | None = None, distance: Distance = "matching", budget: int | None = None
    ) -> list[NearPair]:
        """All pairs at a distance of at most `radius`, each once."""
        rows, bounds = self._view().join(radius, where, edit_budget(distance, budget))
        pairs = list(map(NearPair._make, rows))
        if bounds:
            raise UndecidedError(bounds, pairs)
        return pairs

    def cluster(self, radius: float | None = None, min_points: int = 5, *, where: str | None = None) -> Clustering:
        """DBSCAN: a graph with `min_points` graphs within `radius`, itself included, is a core graph.

        Without a radius, one is chosen from a sample.
        """
        radius, rows, representatives = self._view().cluster(radius, count("min_points", min_points), where)
        labels = np.array([-1 if cluster is None else cluster for _, cluster, _ in rows], dtype=np.int64)
        core = np.array([core for _, _, core in rows], dtype=np.bool_)
        return Clustering(radius, [id for id, _, _ in rows], labels, core, representatives)

    def classify(
        self, graphs: Graphs | None = None, *, by: str, k: int = 1, where: str | None = None
    ) -> list[Prediction]:
        """Predicts the property `by` from the `k` nearest graphs; with no `graphs`, of each stored one in turn."""
        return list(map(Prediction._make, self._view().classify(_queries(graphs), by, count("k", k), where)))

    def tune(self, graphs: Graphs | None = None, *, by: str, where: str | None = None) -> Tuning:
        """Learns the weights and scales that best predict the property `by`, with any `graphs` as the validation set.

        The store stays as it is until `refit(schema=tuning.schema)`.
        """
        schema, (before, after), used = self._view().tune(_queries(graphs), by, where)
        return Tuning(json.loads(schema), Fitness(*before), Fitness(*after), used)

    def matrix(self, *, where: str | None = None) -> NDArray[np.float64]:
        """The distances of all pairs, in the order of `ids`."""
        values, size = self._view().matrix(where)
        return values.reshape(size, size)

    def neighbors(
        self,
        k: int | None = None,
        *,
        radius: float | None = None,
        queries: Graphs | None = None,
        where: str | None = None,
    ) -> "csr_matrix":
        """The sparse distances that scikit-learn takes with `metric="precomputed"`, zeros kept. It needs SciPy.

        There is a row for each stored graph, with itself and then its `k` nearest others (10 unless told) or all within
        `radius`. With `queries` there is a row for each of those. The columns are in the order of `ids`.
        """
        from scipy.sparse import csr_matrix

        distances, columns, offsets, size = self._view().neighbors(
            _queries(queries), how_many(k, radius), radius, where
        )
        return csr_matrix((distances, columns.view(np.intp), offsets.view(np.intp)), shape=(len(offsets) - 1, size))

    def check(self) -> None:
        """Reads the whole store, and raises `StoreError` at the first damage."""
        self._view().check()

    def backup(self, path: PathLike) -> None:
        """Copies the graphs to a new store, which appears whole or not at all. Writes may go on meanwhile."""
        self._view().backup(path)


def _queries(graphs: Graphs | None) -> Any:
    return None if graphs is None else several(graphs)


class Snapshot(Reader):
    """A store as of one commit. Later commits do not change it, and it holds up no writer."""

    def __init__(self, native: _native.Snapshot, store: object) -> None:
        self._native, self._process = native, os.getpid()
        # A temporary store's folder lasts as long as the store.
        self._store = store

    def _view(self) -> _native.Snapshot:
        if self._process != os.getpid():
            raise Error(
                "a snapshot's threads stayed in the process that took it; use the store, or take a new snapshot"
            )
        return self._native

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self)} graphs>"

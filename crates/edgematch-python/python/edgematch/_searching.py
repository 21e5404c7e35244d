"""The searches that stores, snapshots and shards share."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from ._arguments import Combine, Distance, GraphLike, Graphs, MatchMethod, Method, count, edit_budget, how_many, several
from ._hits import Hit, Hits, Match, Source, decided
from ._native import Graph


class Finder(Protocol):
    """What answers the searches: a native snapshot, or the shards on a cluster."""

    def convert(self, graph: GraphLike, /) -> Graph: ...
    def search(
        self,
        queries: Iterable[GraphLike],
        k: int,
        radius: float | None,
        where: str | None,
        method: str,
        budget: int | None,
        /,
    ) -> Sequence[Source]: ...
    def best_matches(
        self, queries: Iterable[GraphLike], k: int, combine: str, where: str | None, method: str, /
    ) -> Sequence[Source]: ...


class Searcher:
    """`where` keeps the graphs whose properties meet a condition, such as `"class = 'A' AND mass < 300"`."""

    def _finder(self) -> Finder:
        raise NotImplementedError

    def search(
        self,
        graph: GraphLike,
        k: int | None = None,
        *,
        radius: float | None = None,
        where: str | None = None,
        method: Method = "auto",
        distance: Distance = "matching",
        budget: int | None = None,
    ) -> Hits[Hit]:
        """The `k` nearest graphs (10 unless told), or all within `radius`. Every method gives the same list.

        Under `distance="edit"` a query may do `budget` million steps of work, and then raises `UndecidedError`.
        """
        finder = self._finder()
        found = finder.search(
            [finder.convert(graph)], how_many(k, radius), radius, where, method, edit_budget(distance, budget)
        )
        return decided(found, Hits(Hit, found[0]))

    def search_batch(
        self,
        graphs: Graphs,
        k: int | None = None,
        *,
        radius: float | None = None,
        where: str | None = None,
        method: Method = "auto",
        distance: Distance = "matching",
        budget: int | None = None,
    ) -> list[Hits[Hit]]:
        """`search` for each of many queries, on all cores."""
        limit = edit_budget(distance, budget)
        found = self._finder().search(several(graphs), how_many(k, radius), radius, where, method, limit)
        return decided(found, [Hits(Hit, own) for own in found])

    def match(
        self,
        graph: GraphLike,
        k: int = 10,
        *,
        combine: Combine = "mean",
        where: str | None = None,
        method: MatchMethod = "auto",
    ) -> Hits[Match]:
        """The `k` graphs whose vertices best match the query's, each of which takes a different one."""
        return self.match_batch([self._finder().convert(graph)], k, combine=combine, where=where, method=method)[0]

    def match_batch(
        self,
        graphs: Graphs,
        k: int = 10,
        *,
        combine: Combine = "mean",
        where: str | None = None,
        method: MatchMethod = "auto",
    ) -> list[Hits[Match]]:
        """`match` for each of many queries, on all cores."""
        found = self._finder().best_matches(several(graphs), count("k", k), combine, where, method)
        return [Hits(Match, own) for own in found]

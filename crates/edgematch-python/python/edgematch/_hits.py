"""What a search returns. Hits stay in Rust until they are asked for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar, overload

from ._errors import UndecidedError
from ._native import Graph


class Stats(NamedTuple):
    """How many graphs each stage of one search looked at, and how long the search took."""

    filtered: int
    candidates: int
    refined: int
    seconds: float


class Partner(NamedTuple):
    """The position of the stored vertex that one of the query's takes, and their similarity from 0 to 1."""

    vertex: int
    similarity: float


class Source(Protocol):
    """The answer to one query, as the native module has it."""

    @property
    def query(self) -> str: ...
    @property
    def rows(self) -> Sequence[tuple[str, float]]: ...
    @property
    def stats(self) -> tuple[int, int, int, float]: ...
    @property
    def undecided(self) -> Sequence[tuple[str, str, float, float]]: ...
    def graph(self, place: int) -> Graph: ...
    def properties(self, place: int) -> dict[str, Any]: ...
    def partners(self, place: int) -> list[tuple[int, float] | None]: ...


@dataclass
class Copy:
    """An answer that needs no store, so that it can go to another process."""

    query: str
    rows: Sequence[tuple[str, float]]
    stats: tuple[int, int, int, float]
    undecided: Sequence[tuple[str, str, float, float]]
    graphs: list[Graph]
    matchings: list[list[tuple[int, float] | None]]

    @staticmethod
    def of(source: Source, places: Iterable[int] | None = None) -> "Copy":
        rows = source.rows
        kept = range(len(rows)) if places is None else list(places)
        graphs, matchings = [source.graph(at) for at in kept], [source.partners(at) for at in kept]
        return Copy(source.query, [rows[at] for at in kept], source.stats, source.undecided, graphs, matchings)

    def graph(self, place: int) -> Graph:
        return self.graphs[place]

    def properties(self, place: int) -> dict[str, Any]:
        return self.graphs[place].properties

    def partners(self, place: int) -> list[tuple[int, float] | None]:
        return self.matchings[place]


class _Stored:
    __slots__ = ("_place", "_source", "_value", "id")

    def __init__(self, id: str, value: float, source: Source, place: int) -> None:
        self.id = id
        self._value = value
        self._source = source
        self._place = place

    @property
    def graph(self) -> Graph:
        """The graph, as it was when the search ran."""
        return self._source.graph(self._place)

    @property
    def properties(self) -> dict[str, Any]:
        """The graph's properties, which are quicker to read than all of it."""
        return self._source.properties(self._place)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and (self.id, self._value) == (other.id, other._value)

    def __hash__(self) -> int:
        return hash((self.id, self._value))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.id, self._value, Copy.of(self._source, [self._place]), 0)


class Hit(_Stored):
    """A stored graph's `id`, and its `distance` from the query."""

    __slots__ = ()

    @property
    def distance(self) -> float:
        return self._value

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, distance={self.distance!r})"


class Match(_Stored):
    """A stored graph's `id`, and its `score` from 0 to 1, which is a perfect partner for every query vertex."""

    __slots__ = ()

    @property
    def score(self) -> float:
        return self._value

    @property
    def partners(self) -> list[Partner | None]:
        """For each vertex of the query, its partner; None if the graph has too few."""
        return [None if partner is None else Partner(*partner) for partner in self._source.partners(self._place)]

    def __repr__(self) -> str:
        return f"Match(id={self.id!r}, score={self.score!r})"


H = TypeVar("H", Hit, Match)


class Hits(Sequence[H]):
    """The answer to one query: the best first, and equals in insertion order."""

    __slots__ = ("_kind", "_made", "_source")

    def __init__(self, kind: type[H], source: Source) -> None:
        self._kind: type[H] = kind
        self._source = source
        self._made: list[H] | None = None

    @property
    def query(self) -> str:
        """The query's id."""
        return self._source.query

    @property
    def ids(self) -> list[str]:
        return [id for id, _ in self._source.rows]

    @property
    def stats(self) -> Stats:
        return Stats(*self._source.stats)

    def _list(self) -> list[H]:
        if self._made is None:
            kind, source = self._kind, self._source
            self._made = [kind(id, value, source, place) for place, (id, value) in enumerate(source.rows)]
        return self._made

    @overload
    def __getitem__(self, index: int) -> H: ...
    @overload
    def __getitem__(self, index: slice) -> list[H]: ...
    def __getitem__(self, index: int | slice) -> H | list[H]:
        return self._list()[index]

    def __len__(self) -> int:
        return len(self._list())

    def __iter__(self) -> Iterator[H]:
        return iter(self._list())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hits | list) and self._list() == list(other)

    def __repr__(self) -> str:
        return repr(self._list())

    def __reduce__(self) -> tuple[Any, ...]:
        return Hits, (self._kind, Copy.of(self._source))


T = TypeVar("T")


def decided(sources: Iterable[Source], result: T) -> T:
    """The result, unless some of its edit distances are undecided."""
    if bounds := [pair for source in sources for pair in source.undecided]:
        raise UndecidedError(bounds, result)
    return result

"""The types of arguments, and how they are put into the form that the native module takes."""

import json
import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from ._errors import InputError
from ._native import DEFAULT_EDIT_BUDGET, Graph


class NetworkxGraph(Protocol):
    def is_multigraph(self) -> bool: ...


class RdkitMolecule(Protocol):
    def GetAtoms(self) -> Any: ...


PathLike: TypeAlias = str | os.PathLike[str]
GraphLike: TypeAlias = Graph | NetworkxGraph | RdkitMolecule | dict[str, Any] | PathLike
Graphs: TypeAlias = GraphLike | Iterable[GraphLike] | Mapping[Any, GraphLike]
Distance: TypeAlias = Literal["matching", "edit"]
Method: TypeAlias = Literal["auto", "scan", "multistep", "mtree"]
MatchMethod: TypeAlias = Literal["auto", "scan", "a0ws"]
Combine: TypeAlias = Literal["mean", "min", "product"]
Kind: TypeAlias = Literal["number", "label", "vector", "gaussian", "sequence"]


class SchemaOptions(TypedDict, total=False):
    """What is compared. An attribute is named `vertex.NAME`, `edge.NAME`, or by a bare name for both."""

    schema: Mapping[str, Any] | PathLike | None
    preset: Literal["default", "paper"] | None
    compare: Literal["edges", "vertices"] | None
    unmatched: Literal["center", "max"] | None
    isolated: Literal["count", "ignore"] | None
    base: float | None
    directed: bool | None
    derive: Iterable[str] | None
    weights: Mapping[str, float] | None
    scales: Mapping[str, float] | None
    kinds: Mapping[str, Kind] | None
    ignore: Iterable[str] | None


class LoadOptions(TypedDict, total=False):
    """How graphs are added; `Store.add` explains each."""

    ids: Iterable[Any] | None
    properties: Mapping[str, Iterable[Any]] | None
    on_conflict: Literal["error", "skip", "replace"]
    skip_invalid: bool
    format: str | None
    regions: str | None
    id_from: str | None


class CreateOptions(SchemaOptions, LoadOptions, total=False):
    """Both kinds of options."""


def schema_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with a given schema as JSON text."""
    match options.get("schema"):
        case None:
            return dict(options)
        case str() | os.PathLike() as path:
            return {**options, "schema": Path(path).read_text(encoding="utf-8-sig")}
        case schema:
            return {**options, "schema": json.dumps(schema)}


def is_directed(choices: Mapping[str, Any]) -> bool:
    """Whether files that do not say are read as directed, under what `schema_options` has returned."""
    said = choices.get("directed")
    return bool(json.loads(choices.get("schema") or "{}").get("directed") if said is None else said)


def is_single(graphs: object) -> bool:
    """Whether this is one graph or path. Some of those can be iterated over too."""
    if isinstance(graphs, dict):
        return "nodes" in graphs
    return (
        isinstance(graphs, Graph | str | os.PathLike) or hasattr(graphs, "is_multigraph") or hasattr(graphs, "GetAtoms")
    )


def several(graphs: Any) -> Iterable[Any]:
    """The graphs and paths, one by one."""
    if is_single(graphs):
        return [graphs]
    items: Iterable[Any] = graphs.values() if isinstance(graphs, Mapping) else graphs
    return items


def labelled(
    graphs: Any, ids: Iterable[Any] | None, properties: Mapping[str, Iterable[Any]] | None
) -> Iterator[tuple[Any, Any, dict[str, Any] | None]]:
    """Each graph with its new id and its further properties."""
    if ids is None and isinstance(graphs, Mapping) and not is_single(graphs):
        ids = graphs.keys()
    given = [] if properties is None else list(properties.items())
    if any(isinstance(column, str) for column in [ids, *(column for _, column in given)]):
        raise TypeError("`ids` and each of `properties` have an item for each graph, so give a list and not a string")
    columns = [(f"the property {name!r}", iter(column)) for name, column in given]
    columns += [] if ids is None else [("`ids`", iter(ids))]
    if not columns:
        yield from zip(several(graphs), repeat(None), repeat(None))
        return
    end = object()
    for graph in several(graphs):
        row = [next(column, end) for _, column in columns]
        for (what, _), value in zip(columns, row, strict=True):
            if value is end:
                raise InputError(f"{what} has fewer items than there are graphs")
        id = None if ids is None else row.pop()
        yield graph, id, {name: value for (name, _), value in zip(given, row, strict=True)}
    for what, column in columns:
        if next(column, end) is not end:
            raise InputError(f"{what} has more items than there are graphs")


def count(name: str, value: int) -> int:
    """A whole number from 0 up. One past any collection's size means all."""
    if operator.index(value) < 0:
        raise ValueError(f"invalid {name}: {value} is below 0")
    return min(operator.index(value), 2**32 - 1)


def how_many(k: int | None, radius: float | None) -> int:
    if k is not None and radius is not None:
        raise ValueError("give `k` or `radius`, not both")
    return 10 if k is None else count("k", k)


def edit_budget(distance: str, budget: int | None) -> int | None:
    """The budget, if the edit distance is asked for."""
    if distance == "edit":
        return DEFAULT_EDIT_BUDGET if budget is None else count("budget", budget)
    if distance != "matching":
        raise ValueError(f"invalid distance: {distance!r} is none of matching, edit")
    if budget is not None:
        raise ValueError('`budget` needs distance="edit"')
    return None

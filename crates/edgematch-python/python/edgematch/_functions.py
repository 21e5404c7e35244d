"""Reading, fitting and comparing without a store."""

import json
from typing import Any, Unpack

from . import _native
from ._arguments import Distance, GraphLike, Graphs, SchemaOptions, is_directed, schema_options, several
from ._errors import InputError
from ._native import Comparer, Graph
from ._pairs import EditPath, Explanation, find_edits, measure


def read(
    graphs: Graphs, *, directed: bool = False, format: str | None = None, regions: str | None = None
) -> list[Graph]:
    """Reads files and folders, and converts any other graphs.

    `directed` is for formats that do not say, `format` overrides what a file's name says, and `regions` is how an image
    becomes a graph.
    """
    return _native.read(several(graphs), directed, format, regions)


def fit(graphs: Graphs, **options: Unpack[SchemaOptions]) -> dict[str, Any]:
    """The schema that a new store of these graphs would have."""
    choices = schema_options(options)
    comparer = Comparer(read(graphs, directed=is_directed(choices)), choices)
    schema: dict[str, Any] = json.loads(comparer.schema())
    return schema


def _both(a: GraphLike, b: GraphLike, options: SchemaOptions) -> tuple[Comparer, Graph, Graph]:
    choices = schema_options(options)
    graphs = [graph for given in (a, b) for graph in read([given], directed=is_directed(choices))]
    if len(graphs) != 2:
        raise InputError(f"two graphs are compared, but the files hold {len(graphs)}")
    return Comparer(graphs, choices), graphs[0], graphs[1]


def distance(
    a: GraphLike,
    b: GraphLike,
    *,
    distance: Distance = "matching",
    budget: int | None = None,
    **options: Unpack[SchemaOptions],
) -> float:
    """The distance of two graphs, under a schema that is given or fitted to both."""
    return measure(*_both(a, b, options), distance, budget)


def explain(a: GraphLike, b: GraphLike, **options: Unpack[SchemaOptions]) -> Explanation:
    """The matching behind the distance of two graphs, under a schema that is given or fitted to both."""
    return Explanation(*_both(a, b, options))


def edit_path(a: GraphLike, b: GraphLike, *, budget: int | None = None, **options: Unpack[SchemaOptions]) -> EditPath:
    """The edits behind the edit distance of two graphs, under a schema that is given or fitted to both."""
    return find_edits(*_both(a, b, options), budget)

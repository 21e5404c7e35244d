"""Searches against a scan, and the explanations of their distances."""

import html
import math
import pickle
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import networkx as nx
import pytest

import edgematch
from collection import graphs, rows, scan
from edgematch import Graph, Store, UndecidedError


@pytest.mark.parametrize("distance", ["matching", "edit"])
def test_searches_equal_the_scan(store: Store, distance: Any) -> None:
    queries = graphs(4, seed=1)
    for query, hits in zip(queries, store.search_batch(queries, distance=distance), strict=True):
        expected = scan(store, query, distance=distance)
        assert (hits.query, rows(hits)) == (query["graph"]["id"], expected[:10])
        assert store.search(query, 10, method="scan", distance=distance) == hits
        assert rows(store.search(query, 10**30, distance=distance)) == expected
        radius = expected[20][1]
        assert rows(store.search(query, radius=radius, distance=distance)) == [r for r in expected if r[1] <= radius]
        only = [row for row in expected if store[row[0]].properties["class"] == "A"]
        assert rows(store.search(query, 5, where="class = 'A'", distance=distance)) == only[:5]


def test_hits_carry_their_graphs_even_through_pickle(store: Store) -> None:
    hits = store.search(store["g0-7"], 3)
    assert hits.stats.refined > 0 and hits[:2] == list(hits)[:2]
    for hit in [hits[-1], pickle.loads(pickle.dumps(hits))[-1], pickle.loads(pickle.dumps(hits[-1]))]:
        assert (hit, hit.graph, hit.properties) == (hits[2], store[hit.id], store[hit.id].properties)


def test_each_component_takes_a_different_one() -> None:
    pictures = {"one": ["tiger", "grass"], "two": ["tiger", "sky", "tiger"], "three": ["tiger"]}
    store = edgematch.create(None, {id: Graph({"label": labels}) for id, labels in pictures.items()})
    query = Graph({"label": ["tiger", "tiger"]})
    best = store.match(query)
    assert [(match.id, match.score) for match in best] == [("two", 1), ("one", 0.5), ("three", 0.5)]
    assert sorted(best[0].partners) == [(0, 1), (2, 1)] and None in best[2].partners
    assert [match.score for match in store.match_batch([query], 2, combine="min", method="a0ws")[0]] == [1, 0]


def test_edit_distances_are_those_of_networkx() -> None:
    for seed in range(8):
        a, b = nx.gnm_random_graph(5, 5, seed), nx.gnm_random_graph(4, 4, seed + 50)
        path = edgematch.edit_path(a, b)
        assert path.distance == sum(edit.cost for edit in path.edits) == nx.graph_edit_distance(a, b)
        assert edgematch.distance(a, b, distance="edit") == path.distance


def test_undecided_graphs_come_with_bounds_and_the_exact_hits() -> None:
    query, other = nx.random_regular_graph(4, 30, seed=1), nx.random_regular_graph(4, 30, seed=2)
    store = edgematch.create(None, {"empty": nx.Graph(), "other": other})
    with pytest.raises(UndecidedError, match="other") as raised:
        store.search(query, distance="edit", budget=1)
    error = pickle.loads(pickle.dumps(raised.value))
    ((_, id, lower, upper),) = error.bounds
    assert (id, rows(error.hits)) == ("other", [("empty", 90)]) and lower < upper
    with pytest.raises(UndecidedError) as raised:
        store.search_batch([nx.Graph(), query], distance="edit", budget=1)
    assert [hits.ids for hits in raised.value.hits] == [["empty", "other"], ["empty"]]
    with pytest.raises(UndecidedError):
        store.distance(query, "other", distance="edit", budget=1)
    store.add({"query": query})
    with pytest.raises(UndecidedError) as raised:
        store.join(30, distance="edit", budget=1)
    assert [{a, b} for a, b, _, _ in raised.value.bounds] == [{"other", "query"}]


def test_an_explanation_adds_up_and_draws_itself(store: Store, tmp_path: Path) -> None:
    query = graphs(1, seed=2, size=6)[0]
    query["graph"]["id"] = "<script>"
    hit = store.search(query)[3]
    why = store.explain(query, hit)
    assert why.distance == hit.distance and math.isclose(sum(pair.cost for pair in why.pairs), hit.distance)
    assert [pair.a for pair in why.pairs if pair.a] == [(edge["source"], edge["target"]) for edge in query["edges"]]
    assert any("vertex.x" in pair.attributes for pair in why.pairs)
    drawing = ElementTree.fromstring(why._repr_svg_())
    assert drawing.tag.endswith("svg") and "<script>" in "".join(drawing.itertext())
    why.save(tmp_path / "why.html")
    page = (tmp_path / "why.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "<script>" in html.unescape(page)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": -1}, "invalid k"),
        ({"k": 1, "radius": 1}, "not both"),
        ({"radius": math.nan}, "invalid radius"),
        ({"method": "fast"}, "none of auto"),
        ({"distance": "near"}, "none of matching"),
        ({"budget": 5}, "needs distance"),
        ({"where": "class ="}, "invalid condition"),
        ({"where": "clas = 1"}, "did you mean `class`"),
    ],
)
def test_bad_arguments_are_named(store: Store, arguments: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        store.search(store["g0-0"], **arguments)


def test_what_is_no_graph_is_a_type_error(store: Store) -> None:
    with pytest.raises(TypeError, match=r"int.* is no graph"):
        store.search(5)

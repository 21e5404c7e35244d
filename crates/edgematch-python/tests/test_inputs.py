"""Every form of a graph gives the same graph, and bad ones are refused by name."""

import json
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pytest
from rdkit import Chem

import edgematch
from collection import graphs
from edgematch import Graph, InputError


def test_dictionaries_convert_as_files_are_read(tmp_path: Path) -> None:
    odd = {
        "directed": True,
        "multigraph": True,
        "graph": {"id": 7, "tags": ["a", None], "big": 2**70},
        "note": "beside",
        "nodes": [{"id": 0}, {"id": "b", "v": [1.5, 2]}, {"id": [1, 2], "g": {"mean": [0], "cov": [[1]]}}, {}],
        "links": [{"source": "b", "target": [1, 2], "key": 0, "on": True}, {"source": 3, "target": 0.0}],
    }
    given = [*graphs(30), odd]
    (tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, given)))
    from_file = edgematch.read(tmp_path / "all.jsonl")
    assert edgematch.read(given) == from_file
    assert edgematch.read([graph.to_dict() for graph in from_file]) == from_file
    assert pickle.loads(pickle.dumps(from_file)) == from_file


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_graphs_come_back(kind: Any) -> None:
    given = kind(id="g", mass=np.float32(1.5))
    given.add_node((0, 1), pos=np.array([0.5, 1.0]), n=np.int64(3), on=np.bool_(True))
    given.add_node("alone")
    given.add_edges_from([((0, 1), 5, {"w": 1}), (5, (0, 1), {"w": 2}), (5, 5, {})])
    back = edgematch.create(None, given)["g"].to_networkx()
    assert type(back) is kind
    assert list(back.edges(data=True)) == list(given.edges(data=True))
    assert dict(back.nodes(data=True)) == {(0, 1): {"pos": [0.5, 1.0], "n": 3, "on": True}, "alone": {}, 5: {}}
    assert back.graph == {"id": "g", "mass": 1.5}


def test_networkx_attributes_named_like_structure_are_kept_unless_they_repeat_it() -> None:
    given = nx.Graph([(0, 1, {"source": "a journal"}), (1, 2, {"source": 1, "target": 2})])
    nx.set_node_attributes(given, {0: "P53", 1: 1}, "id")
    for graph in (given, given.subgraph([0, 1, 2])):
        back = edgematch.read(graph)[0].to_networkx()
        assert dict(back.nodes(data=True)) == {0: {"@id": "P53"}, 1: {}, 2: {}}
        assert list(back.edges(data=True)) == [(0, 1, {"@source": "a journal"}), (1, 2, {})]


def test_files_among_graphs_are_read_as_files_alone_are(tmp_path: Path) -> None:
    (tmp_path / "some.smi").write_text("CCO good\nC1CC bad\n")
    store = edgematch.create(None, "CCN")
    commit = store.add([tmp_path / "some.smi", "CCCl"], skip_invalid=True)
    assert (commit.added, len(commit.invalid)) == (2, 1)
    assert store.delete(["good", "good"]).deleted == 1

    (tmp_path / "a_edges.csv").write_text("source,target\nx,y\ny,x\n")
    (tmp_path / "a_nodes.csv").write_text("id,size\nx,1\ny,2\n")
    [paired] = edgematch.read([tmp_path / "a_edges.csv", tmp_path / "a_nodes.csv"])
    assert [node["size"] for node in paired.to_dict()["nodes"]] == [1, 2]

    (tmp_path / "one.csv").write_text("source,target\nx,y\n")
    files = tmp_path / "a_edges.csv", tmp_path / "one.csv"
    schema = edgematch.fit(files, directed=True)
    assert edgematch.distance(*files, schema=schema) == edgematch.distance(*files, directed=True) > 0


def test_any_hashable_may_be_a_vertex() -> None:
    (graph,) = edgematch.read(nx.Graph([(frozenset([1]), object())]))
    assert (graph.vertex_count, graph.edge_count) == (2, 1)


def test_arrays_give_the_graph_that_a_dictionary_does() -> None:
    x, both_ways = np.array([[0, 1], [2, 3], [4, 5]], dtype=np.float32), np.array([[0, 1, 1, 2], [1, 0, 2, 1]])
    graph = Graph(x, both_ways, {"w": np.array([7, 7, 8, 9])}, id=3, properties={"class": "A"})
    assert graph.to_dict() == {
        "directed": False,
        "graph": {"id": "3", "class": "A"},
        "nodes": [{"id": at, "features": [2.0 * at, 2.0 * at + 1]} for at in range(3)],
        "edges": [{"source": s, "target": t, "w": w} for s, t, w in [(0, 1, 7), (1, 2, 8), (2, 1, 9)]],
    }
    assert Graph(x, both_ways, directed=True).edge_count == Graph(x, both_ways, multigraph=True).edge_count == 4
    assert [Graph(given, both_ways).vertex_count for given in (None, 5, np.int64(4))] == [3, 5, 4]
    assert Graph({"label": np.array(["C", "N"])}, np.empty((2, 0))).to_dict()["nodes"][1]["label"] == "N"


def test_a_molecule_is_one_graph_in_every_form() -> None:
    texts = ["CC(=O)Nc1ccc(O)cc1", "C[N+](=O)[O-]", "c1cc[nH]c1", "C[C@H](N)C(=O)O", "[Na+].[Cl-]"]
    store = edgematch.create(None, texts)
    for text in texts:
        molecule = Chem.MolFromSmiles(text)
        backwards = Chem.RenumberAtoms(molecule, list(reversed(range(molecule.GetNumAtoms()))))
        for form in [molecule, Chem.AddHs(molecule), backwards, Graph.from_molfile(Chem.MolToMolBlock(molecule))]:
            assert store.search(form, radius=0).ids == [text]
    assert edgematch.create(None, pickle.loads(pickle.dumps(edgematch.read(texts)))).schema == store.schema


def test_an_rdkit_molecule_keeps_its_name_properties_and_atom_indices() -> None:
    molecule = Chem.RenumberAtoms(Chem.AddHs(Chem.MolFromSmiles("NCCO")), [3, 4, 5, 0, 6, 7, 8, 9, 10, 2, 1])
    for key, value in {"_Name": "amine", "code": "007", "mass": "61.08"}.items():
        molecule.SetProp(key, value)
    (graph,) = edgematch.read(molecule)
    assert (graph.id, graph.properties["code"], graph.properties["mass"]) == ("amine", "007", 61.08)
    assert {node["id"]: node["element"] for node in graph.to_dict()["nodes"]} == {0: "O", 3: "N", 9: "C", 10: "C"}


def test_text_is_smiles_or_a_path(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("NCI").mkdir()
    Path("NCI/two.smi").write_text("CCO ethanol\nCO methanol\n")
    assert [graph.id for graph in edgematch.read(["CC", "NCI/two.smi"])] == ["CC", "ethanol", "methanol"]
    assert len(edgematch.read(Path("NCI"))) == 2
    with pytest.raises(InputError, match="both a path and SMILES"):
        edgematch.read("NCI")
    for missing in ["missing.jsonl", Path("missing")]:
        with pytest.raises(FileNotFoundError, match="missing"):
            edgematch.read(missing)
    with pytest.raises(InputError, match="2 graphs here"):
        edgematch.create(None, "CC").search("NCI/two.smi")


def cycle() -> list[Any]:
    items: list[Any] = []
    items += [items, items]
    return items


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("c1ccnc", "SMILES"),
        (None, "None is no graph"),
        ({"edges": []}, "no `nodes`"),
        ({"nodes": [1]}, "node 0: .* must be a dictionary"),
        ({"nodes": [{"id": "a"}, {"id": "a"}]}, "'a' is repeated"),
        ({"nodes": [{"id": 0}, {"id": 0}]}, "0 is repeated"),
        ({"nodes": [{}], "edges": [{"source": 0, "target": 1}]}, "ends at vertex 1"),
        ({"nodes": [{}], "edges": [{"source": 0}]}, "edge 0 lacks"),
        ({"nodes": [{"x": {1}}]}, "node 0: `x`: .*set"),
        ({"nodes": [{"x": cycle()}]}, "nesting"),
        ({"nodes": [dict.fromkeys(range(10_001), 0)]}, "limit"),
    ],
)
def test_a_bad_graph_is_named(bad: Any, message: str) -> None:
    with pytest.raises(InputError, match=f"graph 1: .*{message}"):
        edgematch.read(["CC", bad])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, [[0, 1], [1, 2], [2, 0]]), "shape"),
        ((3, [[0], [-1]]), "from 0 up"),
        ((3, [[0], [3]]), "ends at vertex 3"),
        (({"x": [1, 2], "y": [1]},), "`y` must be an array of 2 rows"),
        ((2, [[0], [1]], [1, 2]), "1 rows"),
        ((10**12,), "limit"),
    ],
)
def test_bad_arrays_are_refused(arguments: tuple[Any, ...], message: str) -> None:
    with pytest.raises(InputError, match=message):
        Graph(*arguments)


def test_only_numpy_is_required() -> None:
    script = """
import sys
sys.modules.update(dict.fromkeys(["networkx", "rdkit", "scipy", "sklearn", "dask", "distributed"]))
import edgematch
store = edgematch.create(None, ["CCO", "CCN"])
print(store.search("OCC", 1).ids, store.matrix().shape)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "['CCO'] (2, 2)"

"""The parts of conversion that need RDKit or networkx, which are imported only then."""

import re
from typing import Any

from ._errors import InputError


def from_rdkit(molecule: Any) -> tuple[str, list[int], str | None, list[tuple[str, str]]]:
    """A molecule's SMILES, the indices of its atoms but hydrogens in the order written, its name and its properties."""
    from rdkit import Chem

    # Writing leaves properties on the molecule, which is not ours to change. A quick copy has none of its own.
    copy = Chem.Mol(molecule, True)
    try:
        smiles = Chem.MolToSmiles(copy, canonical=False)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"RDKit cannot write the molecule as SMILES: {error}") from error
    order = [int(index) for index in re.findall(r"\d+", copy.GetProp("_smilesAtomOutputOrder"))] if smiles else []
    if copy.GetNumHeavyAtoms() != len(order):
        order = [index for index in order if copy.GetAtomWithIdx(index).GetAtomicNum() != 1]
    name = molecule.GetProp("_Name").strip() if molecule.HasProp("_Name") else ""
    return smiles, order, name or None, [(key, molecule.GetProp(key)) for key in molecule.GetPropNames()]


def to_networkx(node_link: dict[str, Any]) -> Any:
    import networkx

    directed = bool(node_link.get("directed"))
    ends = [(edge["source"], edge["target"]) for edge in node_link["edges"]]
    has_parallels = len({pair if directed else frozenset(pair) for pair in ends}) < len(ends)
    multigraph = bool(node_link.get("multigraph")) or has_parallels
    return networkx.node_link_graph({**node_link, "directed": directed, "multigraph": multigraph}, edges="edges")

"""Why two graphs are as far apart as they are."""

from pathlib import Path
from typing import Any, NamedTuple

from ._arguments import PathLike, edit_budget
from ._errors import UndecidedError
from ._native import Comparer, Graph


class Pair(NamedTuple):
    """Two matched parts: vertices by their ids, edges by those of their ends, and None for no partner."""

    part: str
    """`vertex` or `edge`."""
    a: Any
    b: Any
    cost: float
    attributes: dict[str, float]
    """What each attribute adds to the cost. The rest is paid for having no partner. It is empty in an edit path."""


class EditPath(NamedTuple):
    """A cheapest way to turn one graph into another: substitutions, deletions (no `b`) and insertions (no `a`)."""

    distance: float
    edits: list[Pair]


def _pairs(rows: list[tuple[str, Any, Any, float, list[tuple[str, float]]]]) -> list[Pair]:
    return [Pair(part, a, b, cost, dict(attributes)) for part, a, b, cost, attributes in rows]


def find_edits(comparer: Comparer, a: Graph, b: Graph, budget: int | None) -> EditPath:
    distance, edits, bounds = comparer.edit_path(a, b, edit_budget("edit", budget) or 0)
    if bounds:
        raise UndecidedError(bounds)
    return EditPath(distance, _pairs(edits))


def measure(comparer: Comparer, a: Graph, b: Graph, distance: str, budget: int | None) -> float:
    if edit_budget(distance, budget) is None:
        return comparer.distance(a, b)
    return find_edits(comparer, a, b, budget).distance


class Explanation:
    """A cheapest matching of the graphs `a` and `b`: `pairs`, whose costs sum to `distance`. A notebook draws it."""

    def __init__(self, comparer: Comparer, a: Graph, b: Graph) -> None:
        self._comparer = comparer
        self.a, self.b = a, b
        self.distance, rows = comparer.matching(a, b)
        self.pairs = _pairs(rows)

    def svg(self) -> str:
        """The two graphs side by side, with matched parts in one color."""
        return self._comparer.draw(self.a, self.b, False)

    def html(self) -> str:
        """A web page with the drawing and a table of the pairs."""
        return self._comparer.draw(self.a, self.b, True)

    def save(self, path: PathLike) -> None:
        """Writes the drawing to a file that ends in `.svg`, or the page to one that ends in `.html`."""
        draw = {".svg": self.svg, ".html": self.html, ".htm": self.html}.get(Path(path).suffix.lower())
        if draw is None:
            raise ValueError(f"{path}: the name must end in .svg or .html")
        Path(path).write_text(draw(), encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Explanation of {self.a.id!r} and {self.b.id!r}: {len(self.pairs)} pairs, distance {self.distance:g}>"

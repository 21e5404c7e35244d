"""The Python examples in the manual run, a page at a time and in an empty folder."""

import re
from pathlib import Path
from typing import Any

import pytest
from distributed import Client

ROOT = Path(__file__).parents[3]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [page for page in [ROOT / "README.md", ROOT / "docs/python.md"] if EXAMPLE.search(page.read_text("utf-8"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page: Path, client: Client, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), dict[str, Any]()
    for example in EXAMPLE.finditer(text):
        # Blank lines make a traceback name the page's own line.
        exec(compile("\n" * text.count("\n", 0, example.start(1)) + example[1], page, "exec"), names)
    assert "edgematch" in names

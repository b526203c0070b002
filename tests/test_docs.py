"""The examples in the README and the manual run, each page's in order."""

import re
import shutil
from pathlib import Path

import pytest
from PIL import Image

import mrskel as ms

ROOT = Path(__file__).parents[1]
PAGES = {
    page.name: examples
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (
        examples := re.findall(
            r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
        )
    )
}


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in (tmp_path, tmp_path / "books"):  # the reader's own files
        shutil.copytree(ms.datasets.path("books"), folder, dirs_exist_ok=True)
    Path("letter.txt").write_text("Café", "cp1252")
    Image.new("RGB", (2, 2)).save("holiday.jpg")
    namespace = {"__name__": "example", "ms": ms}
    for example in PAGES[page]:
        exec(compile(example, page, "exec"), namespace)

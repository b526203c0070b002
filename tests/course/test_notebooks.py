"""Every notebook runs top to bottom, and each exercise tells a right answer from a wrong one.

`make course` runs this file. A cell tagged "exercise" ends in a check. The notebook's page in
`notebooks/solutions/` has a block of code to replace each such cell, and so has its page in
`wrong/`.
"""

import re
import time
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from mrskel.shipped import NOTEBOOKS

NAMES = [path.stem for path in sorted(NOTEBOOKS.glob("*.ipynb"))]
SECONDS_FOR_A_NOTEBOOK = 90
OFFLINE = """
import sys

def refuse_other_hosts(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        assert arguments[1][0] in ("127.0.0.1", "::1", "localhost"), arguments[1]

sys.addaudithook(refuse_other_hosts)
"""

pytestmark = pytest.mark.course


def read(name):
    return nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def is_exercise(cell):
    return "exercise" in cell.metadata.get("tags", [])


def feedback(cell):
    return cell.outputs[-1]["data"]["text/plain"]


def run(cells, folder, seconds):
    """Each cell may take what is left of `seconds`."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(OFFLINE), *cells])
    deadline = time.monotonic() + seconds
    NotebookClient(
        notebook,
        kernel_name="python3",
        timeout_func=lambda cell: max(1, int(deadline - time.monotonic())),
        resources={"metadata": {"path": folder}},
    ).execute()
    return notebook.cells[1:]


# This one comes first, since it also fills the engine's cache.
@pytest.mark.parametrize("name", NAMES[1:])
def test_checks_reject_a_wrong_answer_and_accept_the_solution(name, tmp_path):
    lesson = read(name).cells
    wrong = blocks(Path(__file__).parent / "wrong" / f"{name}.md")
    right = blocks(NOTEBOOKS / "solutions" / f"{name}.md")
    assert sum(map(is_exercise, lesson)) == len(wrong) == len(right) >= 3
    attempts = zip(wrong, right, strict=True)
    cells = []
    for cell in lesson:
        if is_exercise(cell):
            cells += [nbformat.v4.new_code_cell(x, metadata=cell.metadata) for x in next(attempts)]
        else:
            cells.append(cell)
    said = [feedback(cell) for cell in run(cells, tmp_path, 600) if is_exercise(cell)]
    assert [each for each in said[0::2] if not re.match(r"✗.*\nHint: ", each, re.DOTALL)] == []
    assert [each for each in said[1::2] if not each.startswith("✓")] == []


@pytest.mark.parametrize("name", NAMES)
def test_run_all_passes_the_unsolved_exercises_offline_and_in_time(name, tmp_path):
    lesson = read(name).cells
    assert not any(cell.get("outputs") for cell in lesson), "shipped with outputs"
    cells = run(lesson, tmp_path, SECONDS_FOR_A_NOTEBOOK)
    said = [feedback(cell) for cell in cells if is_exercise(cell)]
    assert [each for each in said if not each.startswith("○")] == []
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert [each["text"] for each in outputs if "Warning" in each.get("text", "")] == []

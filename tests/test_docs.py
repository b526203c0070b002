"""The manual's examples run, each page's in order; its links work; public names are explained."""

import inspect
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image

import mrskel as ms
from mrskel import thesis, widgets

ROOT = Path(__file__).resolve().parents[1]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
ALL_PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]
PAGES = {
    page.name: examples
    for page in ALL_PAGES
    if (
        examples := re.findall(
            r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
        )
    )
}


def public_names(module):
    """Its classes and functions: those of `__all__`, or else all that it defines openly."""
    own = (
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    )
    values = {name: getattr(module, name) for name in getattr(module, "__all__", own)}
    return {
        f"{module.__name__}.{name}": value
        for name, value in values.items()
        if inspect.isclass(value) or inspect.isroutine(value)
    }


MODULES = ms, ms.apps, ms.datasets, ms.generate, ms.laws, ms.tables, thesis, widgets
PUBLIC = {name: value for module in MODULES for name, value in public_names(module).items()}


@pytest.mark.course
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


def test_every_public_name_has_an_example():
    assert [name for name, value in PUBLIC.items() if ">>>" not in (value.__doc__ or "")] == []


def test_every_public_method_has_a_docstring():
    assert [
        f"{name}.{key}"
        for name, value in PUBLIC.items()
        for key, member in vars(value).items()
        if not key.startswith("_")
        and (inspect.isroutine(member) or isinstance(member, property))
        and not inspect.getdoc(getattr(value, key))
    ] == []


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """The file and the anchor of each link within the repository."""
    targets = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert [
        (target.name, anchor)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []


def test_the_readme_leads_to_every_page():
    assert set(MANUAL) - {target for target, _ in links(ROOT / "README.md")} == set()


def test_the_architecture_lists_every_package_and_names_only_real_files():
    page = prose(ROOT / "docs" / "architecture.md")
    packages = {path.parent.name for path in ROOT.glob("mrskel/*/__init__.py")}
    assert [name for name in packages if f"| `{name}` |" not in page] == []
    files = re.findall(r"`([\w/]+\.py)`", page)
    homes = ROOT, ROOT / "mrskel"
    assert [name for name in files if not any((home / name).exists() for home in homes)] == []

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
SOURCE_FOLDERS = ("mrskel", "widgets", "notebooks", "datasets")
SOURCE_FILES = ("pyproject.toml", "README.md", ".gitignore", ".gitattributes")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python_with(folder, *arguments):
    """Run Python on `folder` and the dependencies. -S hides the editable install of mrskel."""
    search_path = os.pathsep.join([str(folder), *site.getsitepackages()])
    environment = os.environ | {"PYTHONPATH": search_path}
    return run(sys.executable, "-S", *arguments, cwd=folder.parent, env=environment)


def copy_of_checkout(folder):
    """Building leaves litter beside the source, so it is done on a copy."""
    for name in SOURCE_FOLDERS:
        shutil.copytree(
            CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in SOURCE_FILES:
        shutil.copy(CHECKOUT / name, folder)
    return folder


def wheel(source):
    """Built by way of the sdist, which checks that too."""
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    [built] = source.glob("dist/*.whl")
    return str(built)


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("needs git")
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Copy"]):
        run(*git, *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def installed(request, tmp_path_factory):
    requirement = request.param(copy_of_checkout(tmp_path_factory.mktemp("source")))
    target = tmp_path_factory.mktemp("elsewhere") / "site"
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")
    run(sys.executable, "-m", "pip", "install", *offline, "--target", target, requirement)
    return target


def files_in(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        file for file in files if not any(part.startswith((".", "__pyc")) for part in file.parts)
    }


def test_it_adds_one_top_level_name_and_a_command(installed):
    assert {path.name.split("-")[0] for path in installed.iterdir()} == {"mrskel", "bin"}
    assert python_with(installed, installed / "bin" / "mrskel", "--version").startswith("mrskel 0.")


def test_it_holds_every_source_file(installed):
    expected = files_in(CHECKOUT / "mrskel")
    for name in ("widgets", "notebooks", "datasets"):
        expected |= {name / file for file in files_in(CHECKOUT / name)}
    assert files_in(installed / "mrskel") == expected


def test_it_counts_a_shipped_novel(installed):
    script = """
import mrskel as ms
print(ms.apps.word_count().run(ms.datasets.novel("emma"))["the"])
"""
    assert python_with(installed, "-c", script) == "5204\n"


def test_it_finds_its_notebooks_and_widgets(installed, tmp_path):
    script = """
import pathlib, sys
from mrskel import lab, widgets
lab.copy_notebooks(pathlib.Path(sys.argv[1]))
print(widgets.__file__)
"""
    assert python_with(installed, "-c", script, tmp_path).startswith(str(installed))
    assert (tmp_path / "00_explorer.ipynb").is_file()


def test_a_bare_checkout_has_its_widgets_and_nothing_stray(tmp_path):
    script = """
from importlib.util import find_spec
print(find_spec("mrskel.widgets").origin, find_spec("mrskel.mrskel"))
"""
    source = copy_of_checkout(tmp_path / "source")
    assert python_with(source, "-c", script) == f"{source / 'widgets' / '__init__.py'} None\n"


def test_importing_loads_no_heavy_library():
    loaded = run(sys.executable, "-c", "import sys, mrskel; print(*sys.modules)").split()
    assert {"pandas", "matplotlib", "ipywidgets", "PIL"}.isdisjoint(loaded)

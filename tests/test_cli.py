import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request

import pytest

from mrskel import cli, lab
from mrskel.shipped import NOTEBOOKS


@pytest.fixture
def launches(tmp_path, monkeypatch):
    """What `mrskel lab`, run in an empty folder, hands to JupyterLab."""
    launches = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lab, "compile_engine", lambda: None)
    monkeypatch.setattr(lab, "start_jupyter", lambda *launch: launches.append(launch))
    return launches


@pytest.mark.parametrize(
    ("arguments", "folder", "passed_on"),
    [
        ("", "mrskel-lab", ""),
        ("deep/work", "deep/work", ""),
        ("--no-browser --port 9999", "mrskel-lab", "--no-browser --port 9999"),
        ("work --port 9999", "work", "--port 9999"),
    ],
)
def test_only_a_leading_argument_is_the_folder(launches, tmp_path, arguments, folder, passed_on):
    cli.main(["lab", *arguments.split()])
    assert launches == [(tmp_path / folder, passed_on.split())]
    assert (tmp_path / folder / lab.FIRST_NOTEBOOK).is_file()


def test_edits_are_kept_and_a_deleted_notebook_comes_back(tmp_path):
    lab.copy_notebooks(tmp_path)
    notebook = tmp_path / lab.FIRST_NOTEBOOK
    notebook.write_text("my work")
    assert lab.copy_notebooks(tmp_path) == []
    assert notebook.read_text() == "my work"

    notebook.unlink()
    assert lab.copy_notebooks(tmp_path) == [notebook]
    assert notebook.read_bytes() == (NOTEBOOKS / lab.FIRST_NOTEBOOK).read_bytes()


@pytest.mark.parametrize("folder", ["essay.txt", "essay.txt/work"])
def test_a_bad_folder_gives_one_line(launches, tmp_path, capsys, folder):
    (tmp_path / "essay.txt").touch()
    assert cli.main(["lab", folder]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert str(tmp_path / folder) in line
    assert launches == []


@pytest.mark.parametrize("arguments", ["lab --help", "lab work -h", "lab --no-browser --help"])
def test_help_shows_examples_and_copies_nothing(launches, tmp_path, capsys, arguments):
    with pytest.raises(SystemExit, match="0"):
        cli.main(arguments.split())
    assert "mrskel lab --no-browser --port 9999" in capsys.readouterr().out
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("arguments", [[], ["labs"]])
def test_a_missing_or_wrong_command_shows_the_usage(capsys, arguments):
    with pytest.raises(SystemExit, match="2"):
        cli.main(arguments)
    assert "usage: mrskel" in capsys.readouterr().err


def test_an_interrupt_while_compiling_ends_quietly(launches, monkeypatch):
    monkeypatch.setattr(lab, "compile_engine", lambda: signal.raise_signal(signal.SIGINT))
    assert cli.main(["lab"]) == 130
    assert launches == []


@pytest.fixture
def server_log(tmp_path):
    """The start-up output of a real `mrskel lab`, with Jupyter settings of its own."""
    command = [sys.executable, "-m", "mrskel", "lab", str(tmp_path / "my work"), "--no-browser"]
    command += ["--ip=127.0.0.1", "--port", str(free_port()), "--allow-root"]
    settings = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME")}
    log = tmp_path / "log.txt"
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | settings)
    try:
        deadline = time.monotonic() + 300
        while "Control-C" not in log.read_text():
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield log.read_text()
    finally:
        server.terminate()
        server.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def fetch(url):
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(url, timeout=60) as response:
        return json.load(response)


def test_lab_serves_the_first_notebook_behind_a_token(server_log):
    assert "Compiling the engine" in server_log
    link = r"(http://127\.0\.0\.1:\d+)/lab/tree/00_explorer\.ipynb\?token=(\w+)"
    address, token = re.search(link, server_log).groups()
    notebook = f"{address}/api/contents/00_explorer.ipynb"
    assert fetch(f"{notebook}?token={token}")["type"] == "notebook"
    with pytest.raises(urllib.error.HTTPError, match="403"):
        fetch(notebook)

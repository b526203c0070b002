"""The kernel cache, seen from fresh processes."""

import shutil
from pathlib import Path

import pytest

from mrskel.native import cache

SCRIPT = """
    from mrskel.native.strings import line_end
    print(line_end("ab\\r\\nc", 0), "loaded" if line_end.stats.cache_hits else "compiled")
"""


def output_of(process):
    return process.communicate(timeout=300)[0].strip()


def test_processes_share_a_cold_cache_and_mend_a_damaged_one(start_python, tmp_path):
    racing = [start_python(SCRIPT, MRSKEL_CACHE=tmp_path) for _ in range(4)]
    assert {output_of(each) for each in racing} <= {"(2, 4) compiled", "(2, 4) loaded"}
    (stored,) = tmp_path.glob("*/*")
    stored.write_bytes(stored.read_bytes()[:1000])
    assert output_of(start_python(SCRIPT, MRSKEL_CACHE=tmp_path)) == "(2, 4) compiled"
    assert output_of(start_python(SCRIPT, MRSKEL_CACHE=tmp_path)) == "(2, 4) loaded"


def test_a_cache_that_cannot_be_written(start_python, tmp_path):
    (tmp_path / "file").touch()  # unlike permissions, this stops root too
    process = start_python(SCRIPT, MRSKEL_CACHE=tmp_path / "file" / "cache")
    assert output_of(process) == "(2, 4) compiled"


def test_a_user_with_no_home(monkeypatch):
    def no_home():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.delenv("MRSKEL_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr(Path, "home", no_home)
    assert not cache._folder.__wrapped__().exists()


@pytest.mark.parametrize("edited", ["native/bits.py", "stores/hash.py"])
def test_an_edit_to_any_source_starts_a_new_cache(edited, monkeypatch, tmp_path):
    package = shutil.copytree(Path(cache.__file__).parents[1], tmp_path / "mrskel")
    monkeypatch.setattr(cache, "__file__", str(package / "native" / "cache.py"))
    before = cache._folder.__wrapped__()
    (package / edited).write_text("# edited")
    assert cache._folder.__wrapped__() != before

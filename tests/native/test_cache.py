"""The kernel cache, seen from fresh processes."""

import shutil
from pathlib import Path
from types import FunctionType

import numpy as np
import pytest
from numba import types

import mrskel as ms
from mrskel.native import Frozen, cache
from mrskel.native.shipped_code import shipped_name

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


def test_an_application_runs_without_the_compiler_once_it_is_kept(start_python):
    ms.apps.word_count().run("Ёж, or not ёж")
    script = """
        import sys
        import mrskel as ms
        print(ms.apps.word_count().run("Ёж, or not ёж").top(1), "numba.np.linalg" in sys.modules)
    """
    assert output_of(start_python(script)) == "[('ёж', 2)] False"


def name_of(function, variant=(), module="mrskel.apps.example", **outside):
    moved = FunctionType(function.__code__, {"__name__": module, **outside})
    return shipped_name(Frozen(moved).function, variant)


def scaled(x):
    return x * factor(x)  # noqa: F821


def test_only_what_is_wholly_ours_is_kept_and_each_version_apart():
    def ours(code, **outside):
        return FunctionType(code.__code__, {"__name__": "mrskel.apps.example", **outside})

    helpers = [ours(lambda x: 2), ours(lambda x: 3)]
    helpers += [ours(scaled, factor=each) for each in (1, 1.0, True, (1,), np)]
    names = [name_of(scaled, factor=each) for each in helpers]
    names.append(name_of(scaled, variant=types.int64, factor=helpers[0]))
    assert None not in names
    assert len(set(names)) == len(names)
    assert name_of(scaled, module="__main__", factor=helpers[0]) is None
    assert name_of(scaled, variant=cache.OUTSIDE, factor=helpers[0]) is None
    assert {name_of(scaled, factor=each) for each in (lambda x: 2, np.ones(2), {"a"})} == {None}

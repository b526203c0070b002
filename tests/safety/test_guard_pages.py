"""The engine reads and writes nothing outside its buffers. Each script also plants an overrun."""

import os

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs mprotect and fork")


def assert_survives(start_python, call):
    process = start_python(f"from tests.safety.under_guards import *; {call}")
    output = process.communicate(timeout=600)[0]
    assert process.returncode == 0, output


def test_the_tokeniser_on_fuzzed_text_strings_of_each_width_and_files(start_python, tmp_path):
    assert_survives(start_python, f"tokenise({str(tmp_path)!r})")


def test_every_store(start_python):
    assert_survives(start_python, "store_pairs()")

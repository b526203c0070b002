import codecs
import os
import pickle
import tracemalloc
from collections import Counter
from itertools import combinations_with_replacement

import cloudpickle
import pytest

import mrskel as ms
from mrskel.inputs import file_text, text_cuts, text_files
from mrskel.inputs.text_files import read_text
from mrskel.native.small_files import SMALL
from tests.oracles import words_of

SAMPLE = "Café “naïve” привет\r\nहिन्दी 𝔘\u00a0cafe\u0301"


@pytest.fixture(params=["one by one", "read ahead"])
def write(tmp_path, request, monkeypatch):
    """Few files are read in one way, and many in another. Each test meets both."""
    if request.param == "read ahead":
        monkeypatch.setattr(text_files, "_FILES_AT_ONCE", 1)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def test_a_file_is_one_unaltered_document_named_by_its_path(write):
    path = write("a.txt", SAMPLE)
    for source in (path, str(path)):
        text = read_text(source)
        assert (text.documents, text.names) == ((SAMPLE,), (str(path),))


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_byte_order_mark_decides_the_encoding_and_is_dropped(write, saved_as, encoding):
    path = write("a.txt", ("\ufeff" + SAMPLE).encode(saved_as))
    assert read_text(path, encoding=encoding).documents == (SAMPLE,)


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "mac_roman", "utf-16-be", "utf-32"])
def test_python_names_an_encoding(write, encoding):
    path = write("a.txt", "déjà vu".encode(encoding))
    assert read_text(path, encoding=encoding).documents == ("déjà vu",)


@pytest.mark.parametrize("saved_as", ["utf-8-sig", "utf-16"])
def test_text_as_people_save_it_gives_the_clean_words(write, saved_as):
    path = write("a.txt", "cafe\u0301\u00a0हिन्दी\r\nCafé\r\n".encode(saved_as))
    assert ms.apps.word_count().run(read_text(path)) == {"café": 2, "हिन्दी": 1}


def test_the_mark_of_utf_32_is_dropped_when_the_byte_order_is_named(write):
    path = write("a.txt", "\ufeffdéjà vu".encode("utf-32-le"))
    assert read_text(path, encoding="utf-32-le").documents == ("déjà vu",)


@pytest.mark.parametrize(("mark", "offset"), [(b"", 3), (codecs.BOM_UTF8, 6)])
def test_a_wrong_encoding_names_file_offset_and_remedy(write, mark, offset):
    files = [write("good.txt", "fine"), write("old.txt", mark + "café au lait".encode("cp1252"))]
    with pytest.raises(ValueError, match=rf"old\.txt .* offset {offset}\. .*encoding='cp1252'"):
        read_text(files)


def test_a_file_cut_inside_a_character_is_refused(write):
    with pytest.raises(ValueError, match="offset 3"):
        read_text(write("a.txt", "café".encode()[:-1]))


@pytest.mark.parametrize(("errors", "expected"), [("replace", "a\ufffdb"), ("ignore", "ab")])
def test_damaged_bytes_pass_on_request(write, errors, expected):
    assert read_text(write("a.txt", b"a\x92b"), errors=errors).documents == (expected,)


@pytest.mark.parametrize("options", [{}, {"errors": "replace"}, {"encoding": "latin-1"}])
@pytest.mark.parametrize(
    "content",
    [
        "plain words".encode("utf-16-le"),
        "два слова".encode("utf-16-be"),
        "plain words".encode("utf-32"),
        b"PK\x03\x04\x14\x00\x00\x00word/document.xml",
    ],
)
def test_unmarked_wide_text_and_binary_files_are_refused(write, content, options):
    with pytest.raises(ValueError, match=r"a\.txt holds NUL.*encoding="):
        read_text(write("a.txt", content), **options)


def test_a_stray_nul_is_located(write):
    with pytest.raises(ValueError, match="on line 2"):
        read_text(write("a.txt", "one\ntw\0o\nthree\n"))


def test_a_list_keeps_its_order_and_its_empty_files(write):
    files = [write("z", "last"), write("m", ""), write("n", codecs.BOM_UTF8), write("a", "first")]
    assert read_text(iter(files)).documents == ("last", "", "", "first")


def test_a_folder_is_read_in_order_of_name_with_its_subfolders(write, tmp_path):
    for name in ("c.txt", "b/2.txt", "a.txt", "b/1.txt"):
        write(name, name)
    text = read_text(tmp_path)
    assert text.documents == ("a.txt", "b/1.txt", "b/2.txt", "c.txt")
    assert text.names == tuple(str(tmp_path / name) for name in text.documents)


def test_hidden_files_are_read_only_when_named(write, tmp_path):
    for name in ("a.txt", ".notes", ".ipynb_checkpoints/a.txt", "Thumbs.db", "desktop.ini"):
        write(name, name)
    assert read_text([tmp_path, tmp_path / ".notes"]).documents == ("a.txt", ".notes")


def test_a_tilde_is_the_home_folder(write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write("a.txt", "home")
    assert read_text("~/a.txt").documents == ("home",)


@pytest.mark.parametrize("source", ["", [], [""]])
def test_an_empty_source_is_refused(source):
    with pytest.raises(ValueError, match="empty"):
        read_text(source)


def test_a_folder_without_files_is_refused(tmp_path):
    with pytest.raises(ValueError, match="has no files"):
        read_text(tmp_path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.txt"):
        read_text(tmp_path / "absent.txt")


@pytest.mark.parametrize(
    ("options", "choice"),
    [
        ({"encoding": "utf-9"}, "cp1252"),
        ({"encoding": "hex"}, "cp1252"),
        ({"errors": "x"}, "ignore"),
    ],
)
def test_a_wrong_option_suggests_right_ones(write, options, choice):
    with pytest.raises(ValueError, match=choice):
        read_text(write("a.txt", "ab"), **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32", "gb18030", "utf-7"])
def test_any_stretch_of_a_file_can_be_read_again(write, monkeypatch, encoding):
    monkeypatch.setattr(file_text, "BLOCK", 5)
    (file,) = read_text(write("a.txt", SAMPLE.encode(encoding)), encoding=encoding).files
    for start, stop in combinations_with_replacement(range(len(SAMPLE) + 1), 2):
        assert file[start:stop] == file.cropped(start, stop)[start:stop] == SAMPLE[start:stop]


def chunks_and_lines(text, emit):
    emit(text.document, (str(text), list(ms.lines(text))))


@pytest.mark.parametrize("room", [0, 1000], ids=["known at once", "found while reading"])
def test_a_corpus_too_large_to_hold_is_cut_alike(write, monkeypatch, room):
    monkeypatch.setattr(file_text, "BLOCK", 7)
    monkeypatch.setattr(text_cuts, "LONG_LINE", 3)
    files = [write("a", (SAMPLE * 5).encode() + b"\xe2\x82"), write("b", ""), write("c", SAMPLE)]
    held = read_text(files, errors="replace")
    monkeypatch.setattr(text_files, "default_heap", lambda: room)
    on_disk, program = read_text(files, errors="replace"), ms.MapReduce(chunks_and_lines)
    for chunks in (1, 2, 9, 100):
        assert program.run(on_disk, chunks=chunks) == program.run(held, chunks=chunks)
    assert (held.is_held, on_disk.is_held) == (True, False)
    assert on_disk.documents == (SAMPLE * 5 + "\ufffd", "", SAMPLE)


def test_a_saved_text_outlasts_its_file(write):
    path = write("a.txt", SAMPLE)
    saved = pickle.dumps(read_text(path))
    path.unlink()
    assert pickle.loads(saved).documents == (SAMPLE,)


def test_a_pipe_is_read_once_and_held():
    out, into = os.pipe()
    os.write(into, b"to be")
    os.close(into)
    text = read_text(f"/dev/fd/{out}")
    os.close(out)
    assert cloudpickle.loads(cloudpickle.dumps(text)).documents == ("to be",)


def test_compiled_mappers_read_files_of_any_width_and_keep_none_of_them(write, monkeypatch):
    monkeypatch.setattr(file_text, "BLOCK", 1000)
    monkeypatch.setattr(text_files, "default_heap", lambda: 0)
    documents = ["plain " * 200_000 + "café " * 500 + "привет " * 500 + "𝔘 it's", "", "last"]
    text = read_text([write(str(i), each) for i, each in enumerate(documents)])
    count, expected = ms.apps.word_count(), Counter(words_of(" ".join(documents)))
    for chunks in (1, 3):  # so that nothing is left to compile
        assert dict(count.run(text, chunks=chunks)) == expected
    tracemalloc.start()
    counts = count.run(text, chunks=3)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert dict(counts) == expected
    assert kept < 500_000


def test_a_text_held_in_pieces_needs_neither_its_files_nor_joining(write, monkeypatch):
    monkeypatch.setattr(file_text, "BLOCK", 50)
    documents = ["first", "plain " * 6000 + "café " * 50 + "привет " * 50 + "𝔘 it's", "", SAMPLE]
    paths = [write(str(i), each) for i, each in enumerate(documents)]
    text, expected = read_text(paths), Counter(words_of(" ".join(documents)))
    for path in paths:
        path.unlink()
    for chunks in (1, 7, 100):
        assert dict(ms.apps.word_count().run(text, chunks=chunks)) == expected
    assert isinstance(text.sources[1], file_text.Pieces)
    assert text.documents == tuple(documents)
    assert dict(ms.apps.word_count().run(text, chunks=7)) == expected


def test_small_and_large_files_keep_their_places_among_many(tmp_path):
    sizes = [SMALL - 1, SMALL, SMALL + 1, 3 * SMALL, 0, *range(300)]
    documents = tuple(chr(97 + i % 26) * size for i, size in enumerate(sizes))
    for i, document in enumerate(documents):
        (tmp_path / f"é{i:03}").write_text(document)
    text = read_text(tmp_path)
    assert text.documents == tuple(file[:] for file in text.files) == documents


def test_a_file_that_vanishes_once_it_is_listed_is_named(write, tmp_path, monkeypatch):
    names = [str(write("a.txt", "here")), str(tmp_path / "gone.txt")]
    monkeypatch.setattr(text_files, "_files_in", lambda folder: names)
    with pytest.raises(FileNotFoundError, match=r"gone\.txt"):
        read_text(tmp_path)


def test_many_small_files_are_let_go_when_memory_is_short(write, monkeypatch):
    monkeypatch.setattr(text_files, "default_heap", lambda: 2000)
    text = read_text([write(str(i), SAMPLE) for i in range(30)])
    assert not text.is_held
    assert text.documents == (SAMPLE,) * 30

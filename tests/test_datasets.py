import numpy as np
import pytest

from mrskel import datasets


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("emma", "emma"),
        ("mansfieldpark", "mansfield park"),
        ("northangerabbey", "northanger abbey"),
        ("persuasion", "persuasion"),
        ("prideprejudice", "pride and prejudice"),
        ("sensesensibility", "sense and sensibility"),
    ],
)
def test_a_novel_is_one_named_document(name, title):
    text = datasets.novel(name)
    assert text.names == (name,)
    assert text.documents[0].lower().startswith(title)


def test_the_default_novel_is_the_whole_of_emma():
    assert len(datasets.novel().documents[0]) == 883_028


def test_novels_are_every_shipped_book_in_order():
    books = sorted(datasets.path("books").iterdir())
    text = datasets.novels()
    assert text.names == datasets.NOVELS == tuple(book.stem for book in books)
    assert text.documents == tuple(book.read_text("utf-8") for book in books)


def test_the_photograph_is_a_writable_colour_array():
    pixels = datasets.photograph()
    assert (pixels.shape, pixels.dtype, pixels.flags.writeable) == ((400, 600, 3), np.uint8, True)


def test_a_wrong_novel_lists_the_right_ones():
    with pytest.raises(ValueError, match=r"'ulysses'.*emma, mansfieldpark.*sensesensibility"):
        datasets.novel("ulysses")


@pytest.mark.parametrize("name", ["penguin.csv", "../pyproject.toml", ""])
def test_a_wrong_path_lists_the_right_ones(name):
    with pytest.raises(ValueError, match=r"books/emma\.txt.*penguins\.csv"):
        datasets.path(name)


def test_every_shipped_file_is_credited():
    credits = datasets.path("README.md").read_text("utf-8")
    shipped = {path.name for path in datasets.path("README.md").parent.glob("[!.]*")}
    assert {name for name in shipped if f"`{name}" not in credits} == {"README.md"}

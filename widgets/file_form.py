"""The Explorer's row for the user's own file: its path or an upload, and how to read it."""

from itertools import count
from pathlib import Path

import ipywidgets as w

from mrskel.measure.atomic import write_atomically
from mrskel.widgets.data_sets import DataSet, is_own_file
from mrskel.widgets.parts import error_report, labelled, show_if

UPLOADS = Path("uploads")


class FileForm:
    """An upload is saved beside the notebook, so that it is read, and read again, as any file."""

    def __init__(self, path: str, reading: str) -> None:
        self.path = w.Combobox(path, placeholder="Path of your file", layout=_stretchy(2))
        self.upload = w.FileUpload(layout={"width": "auto"})
        self.reading = w.Text(reading, layout=_stretchy(1), tooltip="Options for the reader")
        self.failure = w.HTML()
        self.view = labelled("File", self.upload, self.path, self.reading, self.failure)
        self.upload.observe(lambda _: self._take_upload(), "value")
        show_if(self.failure, False)

    def suit(self, data_set: DataSet | None) -> None:
        """Show what this data set's reader takes, or nothing if it reads no file."""
        show_if(self.view, is_own_file(data_set))
        if data_set and is_own_file(data_set):
            self.path.options = data_set.files_here()
            self.reading.placeholder = f"Options, such as {data_set.reading_example}"
            show_if(self.reading, bool(data_set.reading_example))
            if not data_set.reading_example:
                self.reading.value = ""

    def _take_upload(self) -> None:
        for file in self.upload.value:
            try:
                self.path.value, self.failure.value = (
                    str(_saved(file.name, bytes(file.content))),
                    "",
                )
            except OSError as error:  # or Run would read the file before, as if it were this one
                self.path.value, self.failure.value = "", error_report(error)
            show_if(self.failure, bool(self.failure.value))
            self.upload.value = ()  # frees the bytes, and lets the same file be picked again


def _saved(name: str, content: bytes) -> Path:
    """Where the upload now is. Another file of its name stays: a sweep may be reading it."""
    UPLOADS.mkdir(exist_ok=True)
    wanted = UPLOADS / Path(name).name
    paths = (wanted.with_stem(f"{wanted.stem}-{n}") if n > 1 else wanted for n in count(1))
    path = next(each for each in paths if not each.exists() or _holds(each, content))
    if not path.exists():
        write_atomically(path, content)
    return path


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def _stretchy(share: int) -> dict[str, str]:
    return {"flex": str(share), "min_width": "250px"}

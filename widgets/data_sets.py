"""The inputs that the Explorer offers: shipped, generated, or read from the user's file."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import mrskel as ms

SKEWS = (0.0, 0.5, 1.0, 1.5, 2.0)


@dataclass(frozen=True)
class Code:
    """An expression over `ms` and `np`. The Explorer runs the very code that it shows.

    >>> Code("ms.generate.keys(3, distinct=1)")()
    array([0, 0, 0])
    """

    source: str

    def __call__(self) -> Any:
        return eval(self.source, {"ms": ms, "np": np})


@dataclass(frozen=True)
class DataSet:
    """`source` is an expression with gaps for `{size}`, `{skew}` or `{file}`, as is `about`.

    The middle one of `sizes` is preselected. Files that end in `suffixes` are suggested, and
    so is `reading_example`, if their reader takes options.

    >>> DataSet("Numbers", "np.arange({size})", "{size:,} numbers", sizes=(3,)).code(3)()
    array([0, 1, 2])
    """

    name: str
    source: str
    about: str
    sizes: tuple[int, ...] = ()
    suffixes: tuple[str, ...] = ()
    reading_example: str = ""

    @property
    def usual_size(self) -> int | None:
        return self.sizes[len(self.sizes) // 2] if self.sizes else None

    def takes(self, gap: str) -> bool:
        return f"{{{gap}}}" in self.source

    def code(
        self, size: int | None = None, skew: float = 1.0, file: str = "", reading: str = ""
    ) -> Code:
        """Whatever the user typed goes in as a literal, never as code."""
        arguments = ", ".join([repr(file), *_keywords(reading)]) if self.takes("file") else ""
        size = int(size or self.usual_size or 0)
        return Code(self.source.format(size=size, skew=float(skew), file=arguments))

    def files_here(self) -> list[str]:
        found = (file.name for file in Path().glob("*.*") if file.suffix.lower() in self.suffixes)
        return sorted(found)[:200] if self.suffixes else []


def is_own_file(data_set: DataSet | None) -> bool:
    return data_set is not None and data_set.takes("file")


def _keywords(text: str) -> list[str]:
    """Arguments for a file's reader, which may only be names with plain values."""
    try:
        match ast.parse(f"read({text})", mode="eval").body:
            case ast.Call(ast.Name("read"), [], keywords) if all(each.arg for each in keywords):
                return [f"{each.arg}={ast.literal_eval(each.value)!r}" for each in keywords]
    except SyntaxError, ValueError:
        pass
    raise ValueError(f'Write the reader\'s options as in encoding="cp1252", not as {text!r}')


def _own_file(reader: str, suffixes: str, example: str = "") -> DataSet:
    return DataSet(
        "Your file", f"ms.{reader}({{file}})", "{file}", (), tuple(suffixes.split()), example
    )


def generated(source: str, about: str, *sizes: int) -> DataSet:
    return DataSet("Generated", source, about, sizes)


def _shipped_table(name: str, file: str, about: str, *columns: str) -> DataSet:
    return DataSet(name, f"ms.read_points(ms.datasets.path({file!r}), {list(columns)})", about)


def points(dimensions: int, *sizes: int) -> DataSet:
    source = f"ms.generate.points({{size}}, {dimensions}, clusters=20)"
    return generated(source, f"{{size:,}} points in {dimensions} dimensions", *sizes)


TEXT_FILE = _own_file("read_text", ".txt .md .log", 'encoding="cp1252"')
IMAGE_FILE = _own_file("read_image", ".png .jpg .jpeg .tif .tiff .bmp .webp")
TABLE_FILE = _own_file("read_points", ".csv .tsv .dat .txt", 'columns=["x", "y"]')

NOVELS = DataSet("Six novels", "ms.datasets.novels()", "Jane Austen's six novels (4 MB)")
LIBRARY = DataSet(
    "Six novels × 5",
    "ms.Text(ms.datasets.novels().documents * 5)",
    "Jane Austen's six novels, five times over (20 MB)",
)
WORDS = generated(
    "ms.generate.text({size}, distinct=50_000, skew={skew})",
    "{size:,} made-up words of 50,000 kinds, with skew {skew:g}",
    *(100_000, 1_000_000, 3_000_000, 10_000_000),
)
DOCUMENTS = generated(
    "ms.generate.documents({size}, words=15_000, distinct=5000, skew={skew})",
    "{size:,} made-up documents of 15,000 words, with skew {skew:g}",
    *(10, 30, 100, 300),
)
PHOTOGRAPH = DataSet(
    "Photograph",
    "np.tile(ms.datasets.photograph(), (4, 4, 1))",
    "a photograph tiled to 2400 × 1600 pixels",
)
WAVES = generated(
    "ms.generate.image({size}, {size})", "{size} × {size} made-up pixels", 500, 1000, 2000
)
AIRPORTS = _shipped_table(
    "US airports", "us_airports.csv", "the places of 3,376 US airports", "longitude", "latitude"
)
PENGUINS = _shipped_table(
    "Penguins", "penguins.csv", "the bills of penguins", "bill_length_mm", "bill_depth_mm"
)
SAMPLES = generated(
    "ms.generate.samples({size})", "{size:,} samples of x and y", 300_000, 3_000_000, 10_000_000
)
NUMBERS = generated(
    "ms.generate.keys({size}, distinct={size} // 10 + 1, skew={skew})",
    "{size:,} integers with skew {skew:g}",
    *(100_000, 1_000_000, 4_000_000, 16_000_000),
)

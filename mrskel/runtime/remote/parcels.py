"""How arrays travel: small ones in the message, large ones through files where there are any."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mrskel.runtime.remote.blocks import Array, Blocks, Bytes, View, covered, families
from mrskel.runtime.remote.mirrors import (
    LARGE_BYTES,
    Mirror,
    Mirrors,
    Use,
    is_worth_sharing,
    mapped,
    new_path,
)


class Parcel(NamedTuple):
    """The arrays of one message. A block is its bytes, or the file that holds them."""

    views: list[View]
    blocks: list[bytes | Path]


class Change(NamedTuple):
    """Only the bytes that differ, since other muscles may have changed the rest."""

    block: int
    where: Any
    values: Bytes


class Lender:
    """The caller's end of one errand."""

    def __init__(self, mirrors: Mirrors | None) -> None:
        self._mirrors = mirrors
        self._blocks = Blocks()
        self._uses: list[Use] = []
        self._files: dict[int, Mirror] = {}

    def pack(self, arrays: list[Array], captured: int) -> Parcel:
        """The first `captured` arrays are the muscles' own: their globals and closures."""
        self._share(arrays[:captured], is_captured=True)
        self._share(arrays[captured:], is_captured=False)
        views, memory = self._blocks.describe(arrays), self._blocks.memory
        for place, view in enumerate(views[:captured]):
            # Read-only, it need not be copied, and so what was compiled for it can serve again.
            if view.block not in self._files and arrays[place].nbytes >= LARGE_BYTES:
                views[place] = view._replace(writeable=False)
        paths = {number: mirror.path for number, mirror in self._files.items()}
        blocks = [paths.get(number) or each.tobytes() for number, each in enumerate(memory)]
        return Parcel(views, blocks)

    def apply(self, changes: list[Change]) -> None:
        for number, where, values in changes:
            block = self._blocks.memory[number]
            block[where] = values
            if (original := self._blocks.stand_ins.get(number)) is not None:
                changed = where.reshape(*original.shape, -1).any(axis=-1)
                original[changed] = block.view(original.dtype).reshape(original.shape)[changed]

    def unpack(self, parcel: Parcel) -> list[Array]:
        for block in parcel.blocks:
            self._blocks.add(_copied(block) if isinstance(block, bytes) else _consumed(block))
        for number in self._files.keys() & {view.block for view in parcel.views}:
            self._files[number].is_passed = True
        return list(map(self._blocks.rebuild, parcel.views))

    def close(self) -> None:
        if self._mirrors:
            self._mirrors.take_back(self._uses)

    def _share(self, arrays: list[Array], is_captured: bool) -> None:
        for owner, family in families(arrays):
            if self._mirrors and is_worth_sharing(owner):
                for bounds in covered(owner, family):
                    self._uses.append(self._mirrors.lend(owner, bounds, is_captured))
                self._files[self._blocks.add_whole(owner)] = self._uses[-1].mirror


class Borrower:
    """The worker's end of one errand."""

    def __init__(self, parcel: Parcel) -> None:
        self._parcel = parcel
        self._blocks = Blocks()
        self._writeable = {view.block for view in parcel.views if view.writeable}
        for number, block in enumerate(parcel.blocks):
            self._blocks.add_whole(_opened(block, number in self._writeable))
        self.arrays = list(map(self._blocks.rebuild, parcel.views))

    def changes(self) -> list[Change]:
        """What muscles have done to the blocks that came in the message."""
        found = []
        for number in self._writeable:
            before, after = self._parcel.blocks[number], self._blocks.memory[number]
            if (
                isinstance(before, bytes)
                and (where := np.frombuffer(before, np.uint8) != after).any()
            ):
                found.append(Change(number, where, after[where]))
        return found

    def pack(self, arrays: list[Array], folder: Path | None) -> Parcel:
        views = self._blocks.describe(arrays)
        fresh = self._blocks.memory[len(self._parcel.blocks) :]
        return Parcel(views, [_exported(block, folder) for block in fresh])


def _opened(block: bytes | Path, is_writeable: bool) -> Bytes:
    if isinstance(block, Path):
        return mapped(block)
    return _copied(block) if is_writeable else np.frombuffer(block, np.uint8)


def _copied(data: bytes) -> Bytes:
    return np.frombuffer(data, np.uint8).copy()


def _exported(block: Bytes, folder: Path | None) -> bytes | Path:
    if folder is None or block.nbytes < LARGE_BYTES:
        return block.tobytes()
    path = new_path(folder)
    path.write_bytes(block.data)
    return path


def _consumed(path: Path) -> Bytes:
    block = np.fromfile(path, np.uint8)
    path.unlink()
    return block

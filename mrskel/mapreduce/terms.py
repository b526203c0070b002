"""What the tasks of one MapReduce must agree on before they exchange pairs."""

from dataclasses import dataclass

from mrskel.mapreduce.compiled import ChunkTypes
from mrskel.native.emit import Encoding


@dataclass(frozen=True)
class Terms:
    """The caller proposes them, each map task adds what it met, and reduce tasks get the union."""

    receivers: int
    chunk_types: ChunkTypes = frozenset()
    encodings: frozenset[Encoding] = frozenset()  # if there are two, the lanes mean two things
    array_lengths: tuple[int, ...] = ()
    has_opaque_keys: bool = False  # which no hash can place alike in every process

    def can_be_met_under(self, proposed: Terms) -> bool:
        """Whether a reduce task that was sent its letters on the `proposed` terms may go on."""
        return len(self.encodings) <= 1 and self.has_opaque_keys == proposed.has_opaque_keys

    def __or__(self, other: Terms) -> Terms:
        return Terms(
            self.receivers,
            self.chunk_types | other.chunk_types,
            self.encodings | other.encodings,
            tuple(dict.fromkeys(self.array_lengths + other.array_lengths)),
            self.has_opaque_keys or other.has_opaque_keys,
        )

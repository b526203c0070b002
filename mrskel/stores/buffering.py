"""A sink that only collects pairs, and deals with them a large block at a time."""

from mrskel.memory import PairRun
from mrskel.native import Array
from mrskel.stores.contract import Sink

_FIRST_LANES, _MOST_LANES = 2**10, 2**19


class BlockSink(Sink):
    """Its buffer doubles up to 4 MB, so that a small job stays small."""

    most_lanes = _MOST_LANES

    def open(self) -> None:
        self.buffer = self.job.new_rows(self._rows_for(_FIRST_LANES))

    def as_run(self, pairs: Array) -> PairRun:
        """What to keep of a block. The buffer will be used again."""
        kept = self.job.new_rows(len(pairs))
        kept[:] = pairs
        return PairRun(kept)

    def drain(self) -> None:
        pairs, most = self.buffer[: self.used], self._rows_for(self.most_lanes)
        if self.used == len(self.buffer) < most:
            self.buffer = self.job.new_rows(min(2 * self.used, most))
            self.buffer[: self.used] = pairs
        else:
            self.flush()

    def flush(self) -> None:
        self.hand_over(self.as_run(self.buffer[: self.used]))
        self.used = 0

    def end_chunk(self) -> None:
        if self.used:
            self.flush()

    def _rows_for(self, lanes: int) -> int:
        return self.job.rows_for_a_block(lanes // self.layout.width)

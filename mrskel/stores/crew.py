"""The workers that one MapReduce really has, when others of the same run are under way."""

from mrskel.runtime import Run


class Crew:
    def __init__(self, run: Run) -> None:
        self.is_solo = False  # the job is too short to share
        self._run = run
        self._crews: set[Crew] = run.shared(Crew, set)
        self._crews.add(self)
        self._mappers = self._most_crews = 1

    @property
    def size(self) -> int:
        """What to plan for: an equal part of the run's workers, as things stand."""
        crews = max(len(self._crews), 1)
        self._most_crews = max(self._most_crews, crews)
        return 1 if self.is_solo else max(self._run.workers // crews, 1)

    def leave(self) -> None:
        self._crews.discard(self)

    def report_map(self, mappers: int) -> None:
        self._mappers = mappers
        self._run.choose("workers", f"map {mappers}", self._why())

    def report_join(self, tasks: int) -> None:
        joiners = min(tasks, self.size)
        why = self._why() + "; the join is too small for more" * (joiners < self.size)
        self._run.choose("workers", f"map {self._mappers}, join {joiners}", why)

    def _why(self) -> str:
        if self.is_solo:
            return "mapping is so quick that a second worker would cost more than it saves"
        if self._most_crews > 1:
            return f"{self._most_crews} MapReduces shared the run's {self._run.workers}"
        return "all that the run has, as far as there are chunks"

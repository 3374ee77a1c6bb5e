"""What one thread needs to work on one query: small arrays, its budget, and the thresholds between paths."""

from typing import Any, Final

from whytree.inference.kernel.dialect import Ints, Reals, native, new_ints, new_reals, with_gil

_CHUNK: Final = 4096


class Tuning:
    """Where one way of working gives way to another. Work is counted in multiplications.

    Tests lower these, so that small networks take the paths of hard ones, and see in `taken` that they did.
    """

    least_plain: float
    """A product that may be smaller is taken in logarithms."""
    large_step: float
    """A step of less work keeps its offsets between sweeps."""
    sparse_share: float
    """If no more of an operand's entries are positive, a large step may take only those."""
    blocked_side: int
    """From so many rows, a large step is taken as a product of matrices."""
    blas_side: int
    """From so many rows, columns and terms, that product goes to BLAS."""
    shared_entries: float
    """A table of so many entries leaves its room to another when it has been used."""
    attempt_work: float
    """For each variable, the work that takes as long as finding one more elimination order."""
    lane_work: float
    """For each factor, the work up to which the four runs of a tree's node share one plan."""
    case_work: float
    """From so much work for each case, it is worth seeing whether their findings should be cut out."""
    least_slices: int
    """Plans are sliced so many times even if they fit."""
    poll_work: float
    batch_work: float
    """A growing tree hands over its new nodes after so much work."""
    thread_work: float
    """Less than this is not worth another thread."""
    threads: int
    """The most for one query; 0 is one for each core."""
    taken: set[str]

    def __init__(
        self,
        least_plain: float = 1e-300,
        large_step: float = 4096,
        sparse_share: float = 0.35,
        blocked_side: int = 6,
        blas_side: int = 32,
        shared_entries: float = 2048,
        attempt_work: float = 2000,
        lane_work: float = 8000,
        case_work: float = 20000,
        least_slices: int = 1,
        poll_work: float = 4e6,
        batch_work: float = 1e7,
        thread_work: float = 2e6,
        threads: int = 0,
    ) -> None:
        self.least_plain, self.large_step = least_plain, large_step
        self.sparse_share, self.blocked_side, self.blas_side = sparse_share, blocked_side, blas_side
        self.shared_entries, self.attempt_work, self.lane_work = shared_entries, attempt_work, lane_work
        self.case_work, self.least_slices, self.poll_work = case_work, least_slices, poll_work
        self.batch_work, self.thread_work = batch_work, thread_work
        self.threads, self.taken = threads, set()


USUAL = Tuning()

LOGARITHMS: Final = 0
BLOCKS: Final = 1
BLAS: Final = 2
SLICES: Final = 3
SEARCH: Final = 4
RUNS_APART: Final = 5
ONE_LANE: Final = 6
SHARED_RUNS: Final = 7
SCATTERED: Final = 8
PATHS = (
    "logarithms",
    "blocks",
    "BLAS",
    "slices",
    "search",
    "runs apart",
    "one lane",
    "shared runs",
    "scattered",
)


class Workspace:
    """Small arrays are cut from larger ones, which is many times quicker than allocating each."""

    budget: Any
    tuning: Tuning
    held_bytes: float
    """What this workspace has reserved, beyond what the budget held before."""
    spent: float
    _room: float
    _next_poll: float
    _taken: int
    _ints: Ints
    _reals: Reals
    """What is left of the latest chunks."""
    _chunks: list[Any]

    def __init__(self, budget: Any) -> None:
        budget.poll()
        self.budget, self.tuning = budget, budget.tuning or USUAL
        self._room, self.held_bytes, self.spent = budget.memory_bytes - budget.held_bytes, 0.0, 0.0
        self._next_poll = self.tuning.poll_work
        self._taken, self._chunks = 0, []
        self._add_ints(_CHUNK)
        self._add_reals(_CHUNK)

    def room(self) -> float:
        return self._room - self.held_bytes

    def hold(self, more_bytes: float) -> None:
        """Count bytes that the next `reserve` will claim."""
        self.held_bytes += more_bytes

    def reserve(self, more_bytes: float) -> None:
        self.hold(more_bytes)
        self.budget.reserve(self.budget.held_bytes + int(self.held_bytes))

    @native
    def ints(self, count: int, fill: int) -> Ints:
        if count >= len(self._ints):
            self._add_ints(max(count + 1, _CHUNK))
        new, self._ints = self._ints[:count], self._ints[count:]
        for at in range(count):
            new[at] = fill
        return new

    @native
    def reals(self, count: int, fill: float) -> Reals:
        if count >= len(self._reals):
            self._add_reals(max(count + 1, _CHUNK))
        new, self._reals = self._reals[:count], self._reals[count:]
        for at in range(count):
            new[at] = fill
        return new

    @native
    def more_ints(self, old: Ints, count: int) -> Ints:
        new: Ints = self.ints(count, 0)
        for at in range(len(old)):
            new[at] = old[at]
        return new

    @native
    def more_reals(self, old: Reals, count: int) -> Reals:
        new: Reals = self.reals(count, 0.0)
        for at in range(len(old)):
            new[at] = old[at]
        return new

    @native
    def spend(self, work: float) -> None:
        """Every loop that can run long reports here, and so can be stopped by the budget's poll."""
        self.spent += work
        if self.spent >= self._next_poll:
            self._next_poll = self.spent + self.tuning.poll_work
            self._poll()

    @native
    def take(self, path: int) -> None:
        if not self._taken >> path & 1:
            self._taken |= 1 << path
            self._tell(path)

    @with_gil
    def _add_ints(self, count: int) -> None:
        self._chunks.append(new_ints(count))
        self._ints = self._chunks[-1]

    @with_gil
    def _add_reals(self, count: int) -> None:
        self._chunks.append(new_reals(count))
        self._reals = self._chunks[-1]

    @with_gil
    def _poll(self) -> None:
        self.budget.poll()

    @with_gil
    def _tell(self, path: int) -> None:
        self.tuning.taken.add(PATHS[path])

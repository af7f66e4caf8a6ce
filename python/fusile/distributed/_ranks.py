"""MPI as the transport, and the connections that are made over it."""

import functools
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Any

import numpy as np

from fusile import _core
from fusile._native.distributed import Communicator

# Before MPI 4 a message's length is an int.
_LONGEST_MESSAGE = 1 << 30

# Most reports fit in this many bytes, and take one collective call.
_SHORT_REPORT = 120

# The other rank, an address and a number of bytes.
_Message = tuple[int, int, int]


@functools.cache
def _mpi() -> Any:
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as cause:
        message = f"fusile.distributed needs mpi4py and an MPI ({cause}): pip install 'fusile[mpi]'"
        raise ImportError(message) from cause
    return MPI


def _wait(requests: list[Any]) -> None:
    """MPI's own waits spin, which starves the rank that is waited for if it shares the core."""
    are_done = _mpi().Request.Testall
    while not are_done(requests):
        os.sched_yield()


class MpiTransport:
    """Messages on a communicator of our own, where they cannot meet the user's."""

    def __init__(self, comm: Any) -> None:
        self._comm = comm.Dup()
        self.rank, self.ranks, self.machine = comm.rank, comm.size, _mpi().Get_processor_name()

    def all_gather(self, report: bytes) -> list[bytes]:
        head = len(report).to_bytes(8, "little") + report[:_SHORT_REPORT]
        heads = self._gather_padded(head, 8 + _SHORT_REPORT)
        lengths = [int.from_bytes(head[:8], "little") for head in heads]
        if max(lengths) <= _SHORT_REPORT:
            return [head[8 : 8 + length] for head, length in zip(heads, lengths, strict=True)]
        reports = self._gather_padded(report, max(lengths))
        return [report[:length] for report, length in zip(reports, lengths, strict=True)]

    def _gather_padded(self, own: bytes, width: int) -> list[bytes]:
        padded, rows = own.ljust(width), np.empty((self.ranks, width), np.uint8)
        _wait([self._comm.Iallgather(padded, rows)])
        return [row.tobytes() for row in rows]

    def start(self, sends: Sequence[_Message], receives: Sequence[_Message]) -> Callable[[], Any]:
        mpi = _mpi()
        requests = [
            post(
                mpi.buffer.fromaddress(address + done, min(size - done, _LONGEST_MESSAGE)), peer, 0
            )
            for post, messages in [(self._comm.Irecv, receives), (self._comm.Isend, sends)]
            for peer, address, size in messages
            for done in range(0, size, _LONGEST_MESSAGE)
        ]
        return functools.partial(_wait, requests)


@dataclass(frozen=True)
class Ranks:
    """The user's communicator, connected for one device."""

    comm: Any
    native: Communicator

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """For what precedes a collective call: an exception here is raised on every rank."""
        try:
            yield
        except Exception as cause:
            self.native.fail(type(cause).__name__, str(cause))
            raise


@functools.cache
def _attribute() -> int:
    return int(_mpi().Comm.Create_keyval())


def connect(comm: Any, device: str | None, shared_memory: int | None = None) -> Ranks:
    """The connection that `comm` has for `device`. Making one is collective."""
    comm = _mpi().COMM_WORLD if comm is None else comm
    if not isinstance(comm, _mpi().Intracomm) or not comm:
        raise TypeError(f"comm must be one of mpi4py's intracommunicators, not {comm!r}")
    if comm.Get_attr(_attribute()) is None:
        comm.Set_attr(_attribute(), (MpiTransport(comm), {}))
    transport, connections = comm.Get_attr(_attribute())
    # Connecting reports a device that does not open, and on every rank.
    with suppress(ValueError, _core.DeviceError):
        device = _core.empty((), bool, device=device).device
    if device not in connections:
        connections[device] = Communicator(transport, device, shared_memory)
    return Ranks(comm, connections[device])


def stats(comm: Any = None, *, device: str | None = None) -> dict[str, Any]:
    """The `transport`, "mpi" or "nccl", and this rank's `bytes_sent` and `messages_sent`.

    It is collective if nothing has used `comm` yet.
    """
    names = ("transport", "bytes_sent", "messages_sent")
    return dict(zip(names, connect(comm, device).native.traffic(), strict=True))


def end_job_on_uncaught_exception() -> None:
    """Otherwise the rank would wait in MPI's exit for others that are waiting for it."""
    report = sys.excepthook

    def abort(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        try:
            report(kind, error, trace)
            sys.stderr.flush()
            sys.stdout.flush()
        finally:
            mpi = sys.modules.get("mpi4py.MPI")
            if mpi and mpi.Is_initialized() and not mpi.Is_finalized() and mpi.COMM_WORLD.size > 1:
                time.sleep(0.5)  # The launcher drops whatever output it has not yet passed on.
                mpi.COMM_WORLD.Abort(1)

    sys.excepthook = abort

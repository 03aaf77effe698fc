"""A stream that threads share. It has no thread of its own: its callers take turns to read and write for all."""

import collections
import contextlib
import itertools
import math
import queue
import select
import socket
import ssl
import threading
import time

from ._lines import CHUNK, GATHERED, Reader, Route
from ._remote import Answer
from ._vigil import Vigil

_NOT_YET = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
# poll counts milliseconds in a C int.
_LONGEST_WAIT = 86_400.0


class _Caller:
    """A waiting thread. Its bell is given True when it may go, and False when no one is reading."""

    __slots__ = ("answer", "bell")

    def __init__(self) -> None:
        self.answer: Answer | None = None
        self.bell: queue.SimpleQueue[bool] = queue.SimpleQueue()


class Stream:
    """Any mishap ends it, and those who were waiting on it are given None. The first request connects."""

    def __init__(self, route: Route) -> None:
        self._route, self._reader = route, Reader(route)
        self._timeout = math.inf if route.timeout.read is None else route.timeout.read
        self._socket: socket.socket | None = None
        self._readable = select.poll()
        self._vigil = Vigil()
        self._tags = itertools.count()
        # Callers are here by their threads. Each is then waiting, by its tag, or answered and yet to be woken.
        self._callers: dict[int, _Caller] = {}
        self._waiting: dict[int, _Caller] = {}
        self._answered: collections.deque[_Caller] = collections.deque()
        self._unsent: list[bytes] = []
        # Whoever holds one of these does that job for all, and no one waits for them.
        self._reading, self._writing, self._waking = threading.Lock(), threading.Lock(), threading.Lock()
        # A TLS connection cannot be read and written at the same moment.
        self._tls = threading.Lock() if route.tls else None
        self.ended = False

    def exchange(self, line: bytes) -> Answer | None:
        """Return the answer, or None if the request must go by HTTP. It may have arrived all the same."""
        thread = threading.get_ident()
        if thread in self._callers:
            return None  # a finalizer or a signal's handler would wait for the call that it has interrupted
        tag, caller, deadline = next(self._tags), _Caller(), time.monotonic() + self._timeout
        try:
            self._callers[thread] = self._waiting[tag] = caller
            if self.ended:
                return None
            self._unsent.append(b"%d %b\n" % (tag, line))
            self._flush(deadline)
            self._wait(caller, deadline)
            return caller.answer
        except TimeoutError as error:
            self._reader.ended()
            self.end()
            return caller.answer or error
        except (OSError, ValueError):
            if not self.ended:
                self._reader.ended()
            self.end()
            return caller.answer
        except BaseException:
            self.end()  # Ctrl-C may have fallen halfway through another thread's line
            raise
        finally:
            self._callers.pop(thread, None)
            if self.ended:
                self._close_if_unused()

    def end(self, answer: Answer | None = None) -> None:
        self.ended = True
        if self._socket:
            # This wakes the threads that are using it. TLS's own method would leave them writing in the clear.
            with contextlib.suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
        for caller in self._callers.copy().values():
            caller.answer = caller.answer or answer
            caller.bell.put(True)
        self._close_if_unused()

    def disown(self) -> None:
        """Let go of the socket in a forked child, and leave it working for the parent."""
        if self._socket:
            self._socket.close()

    def _close_if_unused(self) -> None:
        if self._socket and not self._callers:
            self._socket.close()

    def _connect(self, deadline: float) -> None:
        route = self._route
        try:
            self._socket = socket.create_connection(route.address, route.timeout.connect)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if route.tls:
                self._socket = route.tls.wrap_socket(self._socket, server_hostname=route.address[0])
        except OSError as error:
            self.end(error)  # HTTP would do no better
            return
        self._socket.setblocking(False)
        self._readable.register(self._socket, select.POLLIN)
        self._send(route.greeting(), deadline)
        while not (self.ended or self._reader.greeted(self._receive(deadline))):
            pass

    def _flush(self, deadline: float) -> None:
        """Lines gather while another thread writes, and while more threads are about to wake."""
        while len(self._unsent) > (GATHERED if self._waking.locked() else 0):
            if self.ended or not self._writing.acquire(False):
                return
            try:
                self._write(deadline)
            finally:
                self._writing.release()

    def _write(self, deadline: float) -> None:
        if not self._socket:
            self._connect(deadline)
        if not self.ended:
            lines = self._unsent[:]
            del self._unsent[: len(lines)]
            self._send(b"".join(lines), deadline)

    def _wait(self, caller: _Caller, deadline: float) -> None:
        while True:
            if self._reader.accepted and self._reading.acquire(False):
                try:
                    answered = self._read(caller, deadline)
                finally:
                    self._reading.release()
                if self._waiting:
                    self._hand_over()
                if answered:
                    return
            try:
                if caller.bell.get(timeout=_left(deadline)):
                    break
            except queue.Empty:
                pass
        if not self.ended:
            self._wake_next(deadline)

    def _read(self, caller: _Caller, deadline: float) -> bool:
        """Read for all until the caller has its answer. Report whether it read that itself."""
        answered = False
        while caller.answer is None and not self.ended:
            for tag, response in self._reader.replies(self._receive(deadline)):
                if other := self._waiting.pop(tag, None):
                    other.answer = response
                    if other is caller:
                        answered = True
                    else:
                        self._answered.append(other)
            if self._answered and self._waking.acquire(False):
                self._wake_next(deadline)
        return answered

    def _wake_next(self, deadline: float) -> None:
        """Each thread that wakes with an answer wakes the next. Woken together, they would fight for the GIL."""
        while not self._answered:
            self._waking.release()
            if not (self._answered and self._waking.acquire(False)):
                break
        else:
            self._answered.popleft().bell.put(True)
        self._flush(deadline)

    def _hand_over(self) -> None:
        # The newest is likely to wait longest, and so to read for many.
        for caller in list(self._waiting.values())[-1:]:
            caller.bell.put(False)

    def _send(self, data: bytes, deadline: float) -> None:
        assert self._socket
        while data:
            try:
                if self._tls:
                    with self._tls:
                        sent = self._socket.send(data)
                else:
                    sent = self._socket.send(data)
                data = data[sent:]
            except _NOT_YET:
                writable = select.poll()
                writable.register(self._socket, select.POLLOUT)
                writable.poll(1000 * _left(deadline))

    def _receive(self, deadline: float) -> bytes:
        assert self._socket
        while True:
            if not self._arrives_soon():
                self._readable.poll(1000 * _left(deadline))
            try:
                if self._tls:
                    with self._tls:
                        data = self._socket.recv(CHUNK)
                else:
                    data = self._socket.recv(CHUNK)
            except _NOT_YET:
                continue
            if not data:
                raise ConnectionResetError
            return data

    def _arrives_soon(self) -> bool:
        if len(self._callers) > 1 or not (until := self._vigil.begin()):
            return False
        while not (ready := bool(self._readable.poll(0))) and time.monotonic() < until:
            pass
        self._vigil.end(ready)
        return ready


def _left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError("timed out")
    return left if left < _LONGEST_WAIT else _LONGEST_WAIT

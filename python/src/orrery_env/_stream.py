"""A stream that threads share. It has no thread of its own: one caller reads for all, and one writes for all."""

import contextlib
import itertools
import math
import queue
import select
import socket
import ssl
import threading
import time

from ._lines import CHUNK, Reader, Route
from ._remote import Answer
from ._vigil import Vigil

_NOT_YET = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
# What a waiting thread is told in the place of an answer, when no one is reading.
_YOUR_TURN = (0, b"")
# poll counts milliseconds in a C int.
_LONGEST_WAIT = 86_400.0


class Stream:
    """Any mishap ends it, and those who were waiting on it are given None. The first request connects."""

    def __init__(self, route: Route) -> None:
        self._route, self._reader = route, Reader(route)
        self._timeout = math.inf if route.timeout.read is None else route.timeout.read
        self._socket: socket.socket | None = None
        self._readable = select.poll()
        self._vigil = Vigil()
        self._tags = itertools.count()
        self._waiting: dict[int, queue.SimpleQueue[Answer | None]] = {}
        self._unsent: list[bytes] = []
        # Whoever holds one of these does that job for all, and no one waits for either.
        self._reading, self._writing = threading.Lock(), threading.Lock()
        # A TLS connection cannot be read and written at the same moment.
        self._tls = threading.Lock() if route.tls else None
        self.ended = False

    def exchange(self, line: bytes) -> Answer | None:
        """Return the answer, or None if the request must go by HTTP. It may have arrived all the same."""
        tag, deadline = next(self._tags), time.monotonic() + self._timeout
        mailbox: queue.SimpleQueue[Answer | None] = queue.SimpleQueue()
        try:
            self._waiting[tag] = mailbox
            if self.ended:
                return None
            self._unsent.append(b"%d %b\n" % (tag, line))
            # While one thread writes, the lines of the others gather, and then go together.
            while self._unsent and not self.ended and self._writing.acquire(False):
                try:
                    self._write(deadline)
                finally:
                    self._writing.release()
            return self._wait(tag, mailbox, deadline)
        except TimeoutError as error:
            self._reader.ended()
            self.end()
            return error
        except (OSError, ValueError):
            if not self.ended:
                self._reader.ended()
            self.end()
            return None
        except BaseException:
            self.end()  # Ctrl-C may have fallen halfway through another thread's line
            raise
        finally:
            if self.ended:
                self._close_if_unused()

    def end(self, answer: Answer | None = None) -> None:
        self.ended = True
        if self._socket:
            # This wakes the threads that are using it. TLS's own method would leave them writing in the clear.
            with contextlib.suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
        for tag in self._waiting.copy():
            self._deliver(tag, answer)
        self._close_if_unused()

    def disown(self) -> None:
        """Let go of the socket in a forked child, and leave it working for the parent."""
        if self._socket:
            self._socket.close()

    def _close_if_unused(self) -> None:
        if self._socket and not (self._reading.locked() or self._writing.locked()):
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

    def _write(self, deadline: float) -> None:
        if not self._socket:
            self._connect(deadline)
        if not self.ended:
            lines = self._unsent[:]
            del self._unsent[: len(lines)]
            self._send(b"".join(lines), deadline)

    def _wait(self, own: int, mailbox: "queue.SimpleQueue[Answer | None]", deadline: float) -> Answer | None:
        while True:
            if self._reader.accepted and self._reading.acquire(False):
                try:
                    while own in self._waiting:
                        for tag, response in self._reader.replies(self._receive(deadline)):
                            self._deliver(tag, response)
                finally:
                    self._reading.release()
                if self._waiting:
                    self._hand_over()
            try:
                answer = mailbox.get(timeout=_left(deadline))
            except queue.Empty:
                continue
            if answer is not _YOUR_TURN:
                return answer

    def _deliver(self, tag: int, answer: Answer | None) -> None:
        # In this order, Ctrl-C cannot leave a thread forgotten and unanswered.
        if mailbox := self._waiting.get(tag):
            mailbox.put(answer)
            self._waiting.pop(tag, None)

    def _hand_over(self) -> None:
        # The newest is likely to wait longest, and so to read for many.
        for mailbox in list(self._waiting.values())[-1:]:
            mailbox.put(_YOUR_TURN)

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
        if len(self._waiting) > 1 or not (until := self._vigil.begin()):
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

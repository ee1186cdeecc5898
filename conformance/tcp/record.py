"""Records what Linux's TCP does under faults, in network namespaces of its own.

Needs root, ip and nft. README.md describes the format and the command.
"""

import contextlib
import ctypes
import errno
import json
import os
import platform
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

from scenarios import all_scenarios

FORMAT = 1
ADDRESS = {"client": "192.0.2.1", "server": "192.0.2.2"}
PORT = 7000
BUFFER_BYTES = 32 * 1024
CLONE_NEWNET = 0x40000000
# Packets are dropped as they arrive, since a sender would be told of a drop on its own side.
DEAF = {
    "partition": ("client", "server"),
    "power-loss": ("client", "server"),
    "from-client": ("server",),
    "from-server": ("client",),
}
DROP_ALL = "table ip cut { chain in { type filter hook input priority 0; policy drop; }; }"
SECONDS_BETWEEN_STARTS = 0.13

libc = ctypes.CDLL(None, use_errno=True)
stopping = threading.Event()


def run(*command):
    subprocess.run(command, check=True)


def enter(namespace):
    """Moves the calling thread, and so the sockets that it opens, into a namespace."""
    with open(f"/run/netns/{namespace}") as file:
        if libc.setns(file.fileno(), CLONE_NEWNET) != 0:
            raise OSError(ctypes.get_errno(), f"cannot enter {namespace}")


@contextlib.contextmanager
def linked_namespaces(number):
    """Two new namespaces, joined to each other and to nothing else."""
    names = {host: f"dueloop-{os.getpid()}-{number}-{host}" for host in ADDRESS}
    with contextlib.ExitStack() as cleanup:
        for name in names.values():
            run("ip", "netns", "add", name)
            cleanup.callback(run, "ip", "netns", "delete", name)
        peer = ("peer", "name", "wire", "netns", names["server"])
        run("ip", "-n", names["client"], "link", "add", "wire", "type", "veth", *peer)
        for host, name in names.items():
            run("ip", "-n", name, "address", "add", f"{ADDRESS[host]}/24", "dev", "wire")
            run("ip", "-n", name, "link", "set", "wire", "up")
        yield names


class Clock:
    """Milliseconds since the scenario began."""

    def __init__(self):
        self.start = time.monotonic()

    def now(self):
        return round((time.monotonic() - self.start) * 1000)

    def seconds_to(self, ms):
        return max(0, ms - self.now()) / 1000

    def sleep_to(self, ms):
        if stopping.wait(self.seconds_to(ms)):
            raise RuntimeError("the recording was stopped")


class TimeUp(Exception):
    """An op was still waiting at its deadline."""


class Host:
    """Runs one host's ops. Each op is the method of its name, and returns its outcome."""

    def __init__(self, namespace, clock, until):
        self.namespace = namespace
        self.clock = clock
        self.until = until
        self.listener = None
        self.connection = None

    def play(self, ops):
        enter(self.namespace)
        events = []
        for name, *operands in ops:
            try:
                outcome = getattr(self, name.replace("-", "_"))(*operands)
            except TimeUp:
                return [*events, [self.until, name, "pending"]]
            except OSError as error:
                outcome = errno.errorcode[error.errno]
            if outcome is not None:
                events.append([self.clock.now(), name, outcome])
        return events

    def wait(self, channel, event, deadline):
        poll = select.poll()
        poll.register(channel, event)
        while not stopping.is_set() and self.clock.now() < deadline:
            if poll.poll(min(1000, max(0, deadline - self.clock.now()))):
                return
        raise TimeUp

    @staticmethod
    def open():
        channel = socket.socket()
        channel.setblocking(False)
        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        channel.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER_BYTES)
        channel.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
        return channel

    def at(self, ms):
        if ms > self.until:
            self.clock.sleep_to(self.until)
            raise TimeUp
        self.clock.sleep_to(ms)

    def accept(self):
        self.listener = self.open()
        self.listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.listener.bind((ADDRESS["server"], PORT))
        self.listener.listen()
        self.wait(self.listener, select.POLLIN, self.until)
        self.connection, _ = self.listener.accept()
        self.connection.setblocking(False)
        return "ok"

    def connect(self):
        self.connection = self.open()
        with contextlib.suppress(BlockingIOError):
            self.connection.connect((ADDRESS["server"], PORT))
        self.wait(self.connection, select.POLLOUT, self.until)
        error = self.connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        return errno.errorcode[error] if error else "ok"

    def keep_alive(self, idle, interval, count):
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, idle)
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, interval)
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPCNT, count)
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)

    def write(self, size):
        while size > 0:
            self.wait(self.connection, select.POLLOUT, self.until)
            size -= self.connection.send(bytes(min(size, BUFFER_BYTES)))
        return "ok"

    def beat(self, count, ms):
        start = self.clock.now()
        for beat in range(count):
            self.at(start + beat * ms)
            self.write(1)
        return "ok"

    def receive(self, size, deadline):
        self.wait(self.connection, select.POLLIN, deadline)
        return len(self.connection.recv(min(size, BUFFER_BYTES)))

    def read(self, size):
        while size > 0:
            received = self.receive(size, self.until)
            if received == 0:
                return "eof"
            size -= received
        return "ok"

    def count(self, deadline):
        total = 0
        try:
            while received := self.receive(BUFFER_BYTES, deadline):
                total += received
        except TimeUp:
            return str(total)
        return "eof"

    def close(self):
        self.connection.close()

    def abort(self):
        discard(self.connection)

    def forget_sockets(self):
        discard(self.listener)
        discard(self.connection)


def discard(channel):
    """Closes a socket so that the kernel keeps nothing of it."""
    if channel is not None and channel.fileno() >= 0:
        channel.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        channel.close()


def play(scenario, names):
    fault, until = scenario["fault"], scenario["until"]
    loses_power = fault["kind"] == "power-loss"
    clock = Clock()

    def nft(rules):
        for host in DEAF[fault["kind"]]:
            run("ip", "netns", "exec", names[host], "nft", rules)

    client = Host(names["client"], clock, until)
    server = Host(names["server"], clock, fault["at"] if loses_power else until)
    rebooted = Host(names["server"], clock, until)
    with ThreadPoolExecutor(2) as threads:
        client_events = threads.submit(client.play, scenario["client"])
        server_lives = [threads.submit(server.play, scenario["server"])]
        clock.sleep_to(fault["at"])
        nft(DROP_ALL)
        cut = {"began": clock.now(), "ended": None}
        if loses_power:
            server_lives[0].result()
            server.forget_sockets()
        if fault["length"] is not None:
            clock.sleep_to(fault["at"] + fault["length"])
            if loses_power:
                server_lives.append(threads.submit(rebooted.play, scenario["server"]))
            nft("delete table ip cut")
            cut["ended"] = clock.now()
    for host in (client, server, rebooted):
        host.forget_sockets()
    server_events = [event for life in server_lives for event in life.result()]
    return {"cut": cut, "events": {"client": client_events.result(), "server": server_events}}


def record(scenario, names, delay):
    stopping.wait(delay)
    return {"format": FORMAT, "kernel": platform.release(), **scenario, **play(scenario, names)}


def main(prefixes):
    """Plays the scenarios side by side, and prints each one's line as it ends."""
    chosen = [each for each in all_scenarios() if each["name"].startswith(prefixes or "")]
    chosen.sort(key=lambda each: -each["until"])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.ExitStack() as cleanup:
        names = [cleanup.enter_context(linked_namespaces(n)) for n in range(len(chosen))]
        threads = cleanup.enter_context(ThreadPoolExecutor(len(chosen)))
        cleanup.callback(stopping.set)
        # The starts are spread out, so that no cut is late for waiting behind the others.
        recordings = [
            threads.submit(record, scenario, names[n], n * SECONDS_BETWEEN_STARTS)
            for n, scenario in enumerate(chosen)
        ]
        for recording in as_completed(recordings):
            print(json.dumps(recording.result(), separators=(",", ":")), flush=True)


if __name__ == "__main__":
    main(tuple(sys.argv[1:]))

"""peer.py LOOP WORKLOAD SIZE does a workload of bin/bench on asyncio or uvloop."""

import asyncio
import gc
import random
import sys
import time


async def churn(loop, size):
    def set_one():
        return loop.call_later(10 + 60 * random.random(), int)

    timers = [set_one() for _ in range(size)]
    count = max(size // 2, 300_000)
    started = time.process_time_ns()
    for _ in range(count // 1000):
        for _ in range(1000):
            slot = int(random.random() * size)
            timers[slot].cancel()
            timers[slot] = set_one()
        await asyncio.sleep(0)
    spent = time.process_time_ns() - started
    assert not any(timer.cancelled() for timer in timers)
    return [spent / count]


async def fire(loop, size):
    done = loop.create_future()
    left = size

    def tally():
        nonlocal left
        left -= 1
        if left == 0:
            done.set_result(None)

    started = time.process_time_ns()
    for _ in range(size):
        loop.call_later(random.random(), tally)
    await done
    return [(time.process_time_ns() - started) / size]


async def lateness(loop, size):
    micros = []
    async with await loop.create_server(asyncio.Protocol, "127.0.0.1", 0):
        started, cpu = time.monotonic(), time.process_time()
        for _ in range(size):
            delay = random.uniform(0.0002, 0.005)
            due = time.monotonic() + delay
            await asyncio.sleep(delay)
            micros.append(abs(time.monotonic() - due) * 1e6)  # uvloop can be early.
        percent = 100 * (time.process_time() - cpu) / (time.monotonic() - started)
    micros.sort()
    return [micros[size // 2], micros[size * 99 // 100], percent]


async def chains(loop, size):
    def link(left, done):
        if left > 1:
            loop.call_soon(link, left - 1, done)
        else:
            done.set_result(None)

    ends = [loop.create_future() for _ in range(1000)]
    started = time.process_time_ns()
    for end in ends:
        loop.call_soon(link, size // len(ends), end)
    await asyncio.gather(*ends)
    return [(time.process_time_ns() - started) / size]


async def switch(loop, size):
    there, back = asyncio.Queue(), asyncio.Queue()

    async def answer():
        for _ in range(size // 2):
            back.put_nowait(await there.get())

    answering = loop.create_task(answer())
    started = time.process_time_ns()
    for ball in range(size // 2):
        there.put_nowait(ball)
        assert await back.get() == ball
    await answering
    return [(time.process_time_ns() - started) / size]


async def echo(loop, _size):
    class Echo(asyncio.BufferedProtocol):
        def connection_made(self, transport):
            self.transport, self.buffer = transport, bytearray(4096)

        def get_buffer(self, _hint):
            return self.buffer

        def buffer_updated(self, count):
            self.transport.write(self.buffer[:count])

    server = await loop.create_server(Echo, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)  # Until the client has gone.
    return []


async def main(workload, size):
    workloads = {each.__name__: each for each in (churn, fire, lateness, chains, switch, echo)}
    print(*await workloads[workload](asyncio.get_running_loop(), int(size)))


if __name__ == "__main__":
    random.seed(1)
    gc.disable()  # Nothing here makes cycles, and a million timers make it slow.
    __import__(sys.argv[1]).run(main(*sys.argv[2:]))

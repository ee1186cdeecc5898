"""The scenarios that record.py plays on Linux. README.md defines their parts."""

FAULT_AT = 1_000
CUTS = ("partition", "from-client", "from-server")


def scenario(name, kind, length, until, client, server):
    lasting = "for-good" if length is None else f"{length}ms"
    return {
        "name": f"{name}/{kind}/{lasting}",
        "fault": {"kind": kind, "at": FAULT_AT, "length": length},
        "until": until,
        "client": client,
        "server": server,
    }


def faults(lengths):
    """Each kind of fault at each length, with a time by which Linux has recovered."""
    for kind in (*CUTS, "power-loss"):
        for length in lengths:
            yield kind, length, 2 * length + 20_000


def connected(*ops):
    return [["at", 200], ["connect"], *ops]


def accepted(*ops):
    return [["accept"], *ops]


def senders():
    request = connected(["at", 1_500], ["write", 10], ["read", 10])
    reply = accepted(["read", 10], ["write", 10])
    for kind, length, until in faults((1_000, 3_000, 7_500, 30_000, 120_000)):
        yield scenario("sender", kind, length, until, request, reply)
    for kind in (*CUTS, "power-loss"):
        yield scenario("sender", kind, None, 1_000_000, request, reply)
    yield scenario("sender", "partition", 600_000, 800_000, request, reply)
    afterwards = [*request, ["read", 10], ["write", 10]]
    yield scenario("after-failure", "partition", None, 1_000_000, afterwards, reply)
    yield scenario("after-failure", "power-loss", 3_000, 20_000, afterwards, reply)
    beats = connected(["at", 1_500], ["beat", 100, 100])
    counts = accepted(["count", 15_000], ["count", 70_000])
    for kind in CUTS:
        yield scenario("heartbeats", kind, 30_000, 75_000, beats, counts)
    closes = connected(["at", 1_500], ["write", 10], ["close"])
    aborts = connected(["at", 1_500], ["write", 10], ["abort"])
    drains = accepted(["read", 10], ["read", 10])
    for length in (7_500, 30_000, 240_000):
        yield scenario("close", "partition", length, 2 * length + 20_000, closes, drains)
    yield scenario("abort", "partition", 7_500, 60_000, aborts, drains)


def idle_readers():
    waits = connected(["read", 10])
    for kind in (*CUTS, "power-loss"):
        yield scenario("idle-reader", kind, None, 1_000_000, waits, accepted(["read", 10]))
        late = accepted(["at", 40_000], ["write", 10])
        yield scenario("idle-reader", kind, 30_000, 120_000, waits, late)
        writes = connected(["at", 40_000], ["write", 10], ["read", 10])
        reply = accepted(["read", 10], ["write", 10])
        yield scenario("idle-then-write", kind, 30_000, 60_000, writes, reply)


def full_windows():
    size = 1_000_000
    floods = connected(["write", size])
    drains = accepted(["at", 2_000], ["read", size])
    for kind, length, until in faults((3_000, 7_500, 30_000, 120_000)):
        yield scenario("full-window", kind, length, until, floods, drains)
    for kind in ("partition", "power-loss"):
        yield scenario("full-window", kind, None, 1_260_000, floods, accepted())
    sleeps = accepted(["at", 1_000_000], ["read", size])
    yield scenario("slow-reader", "partition", 1_000, 1_010_000, floods, sleeps)


def connects():
    dials = [["at", 1_500], ["connect"]]
    for kind, length, until in faults((1_000, 3_000, 9_000, 30_000, 60_000, 100_000)):
        yield scenario("connect", kind, length, until, dials, accepted())
    for kind in (*CUTS, "power-loss"):
        yield scenario("connect", kind, None, 200_000, dials, accepted())


def keep_alives():
    """Probes after 5 s of silence, then every 2 s, and gives up after 3 of them."""
    waits = connected(["keep-alive", 5, 2, 3], ["read", 10])
    late = accepted(["at", 40_000], ["write", 10])
    for kind in (*CUTS, "power-loss"):
        for length in (3_000, 7_000, 30_000, None):
            yield scenario("keep-alive", kind, length, 60_000, waits, late)
    sends = connected(["keep-alive", 5, 2, 3], ["at", 1_500], ["write", 10], ["read", 10])
    reply = accepted(["read", 10], ["write", 10])
    yield scenario("keep-alive-sender", "partition", 30_000, 80_000, sends, reply)


def all_scenarios():
    return [*senders(), *idle_readers(), *full_windows(), *connects(), *keep_alives()]

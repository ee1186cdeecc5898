// Reads a run, and works out what led to its failures. All times are in microseconds.

const MOST_DESCRIBED = 12;

class Run {
  constructor(data) {
    Object.assign(this, data);
    // Of the time before this, only the faults, the mishaps and the failures were kept.
    const first = this.events.find((event) => !isFailure(event) && event.type !== "MISHAP");
    this.keptFrom = this.truncated ? (first?.time ?? 0) : 0;
    this.packets = [];
    if (!this.events.some(isFailure)) {
      const host = this.failedHost ?? "";
      this.events.push({ time: this.end, type: "FAILURE", host, text: this.headline });
    }
    this.mishaps = this.events.filter((event) => event.type === "MISHAP");
    this.failures = this.events.filter(isFailure);
    this.bands = [...this.faults, ...this.exits()];
    for (const event of this.events) {
      event.packets = (event.packets ?? []).map(([time, end, fate, held], index) => ({
        event,
        time,
        end: fate === "ON_ITS_WAY" ? this.end : end,
        fate,
        held,
        isFirst: index === 0,
      }));
      this.packets.push(...event.packets);
    }
    const named = [
      ...this.events.map((event) => event.host),
      ...this.events.map((event) => event.to),
      ...this.faults.flatMap((fault) => [...fault.hosts, ...fault.farSide]),
    ];
    this.hosts = [...new Set(named.filter(Boolean))];
  }

  // A host that exits is drawn as one that has crashed, until it boots again.
  exits() {
    const exits = [];
    const down = new Map();
    for (const { type, host, time, text } of this.events) {
      if (type === "EXIT") {
        const hosts = [host];
        exits.push({ kind: "exit", crash: true, hosts, farSide: [], time, end: this.end, text });
        down.set(host, exits.at(-1));
      } else if (type === "BOOT" && down.has(host)) {
        down.get(host).end = time;
        down.delete(host);
      }
    }
    return exits;
  }

  // The causal past of the failures: all that their hosts had done, all that the senders of their
  // messages had done before they sent them, and so on. What they sent in vain stays in.
  causes() {
    const onHosts = this.failures.filter((failure) => failure.host);
    const horizons = new Map(onHosts.map(({ host, time }) => [host, time]));
    const isPast = (host, time) => time <= (horizons.get(host) ?? -1);
    const arrived = this.packets.filter((packet) => packet.fate === "ARRIVED");
    for (const { event, time, end } of arrived.reverse().sort((a, b) => b.end - a.end)) {
      if (isPast(event.to, end) && !isPast(event.host, time)) {
        horizons.set(event.host, time);
      }
    }
    const counts = ({ event, time, end, fate }) =>
      isPast(event.host, time) &&
      (fate === "ARRIVED" ? isPast(event.to, end) : horizons.has(event.to));
    return {
      hosts: this.hosts.filter((host) => horizons.has(host)),
      events: this.events.filter((event) =>
        event.to ? event.packets.some(counts) : isFailure(event) || isPast(event.host, event.time),
      ),
      packets: this.packets.filter(counts),
    };
  }
}

function isFailure(event) {
  return event.type === "FAILURE";
}

// Cut to the microsecond, as in the failure's message.
function instant(time) {
  return moment(Math.floor(time + 1e-4));
}

function fateOf({ time, end, fate, held }) {
  const wait = duration(end - time);
  const outcomes = {
    ARRIVED: `arrives after ${wait}`,
    LOST: end > time ? `is lost after ${wait}` : "is lost at once",
    ON_ITS_WAY: `has not arrived when the run ends, ${wait} later`,
  };
  return (held ? "is held, and " : "") + outcomes[fate];
}

// An event in one line.
function lineOf({ time, text, packets }) {
  const notable = packets.find((packet) => packet.held || packet.fate !== "ARRIVED");
  return `${instant(time)} ${text}${notable ? `, which ${fateOf(notable)}` : ""}`;
}

// An event, a packet, a fault, an operation, or the events that are drawn as one, in a few lines.
function describe(thing) {
  if (thing.events) {
    const lines = thing.events.slice(0, MOST_DESCRIBED).map(lineOf);
    const more = thing.events.length - lines.length;
    return more > 0 ? [...lines, `And ${count(more, "more event")}, listed below.`] : lines;
  }
  const event = thing.event ?? thing;
  if (thing.hosts || thing.verdict) {
    return [thing.text];
  }
  const fates = event.packets.map(
    (packet, index, { length }) =>
      `${length > 1 ? `Packet ${index + 1} of ${length}` : "It"} ${fateOf(packet)}.`,
  );
  return [event.text, `At ${instant(event.time)}.`, ...fates.slice(-4)];
}

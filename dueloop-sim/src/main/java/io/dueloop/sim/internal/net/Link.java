package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.events.Mishap;
import io.dueloop.sim.internal.events.Mishaps;
import java.net.InetAddress;

/**
 * The way from one node to an address of another, or of itself, in one direction. Once the other
 * has left that address, the link is cut for good.
 */
final class Link {
  private static final long LOOPBACK_NANOS = MICROSECONDS.toNanos(20);

  /** Delays add up to about 100 years at most, so that the time of a round trip fits a long. */
  private static final long LARGEST_TOTAL = Long.MAX_VALUE / 3;

  /** Even latency hides races, so one link in eight is slower, by up to ten times the range. */
  private static final int SLOW_ONE_IN = 8;

  private static final int MOST_SLOWNESS = 10;

  /** One link in four loses one datagram in fifty, and repeats as many, with no fault at work. */
  private static final int FLAKY_ONE_IN = 4;

  private static final int MISHAP_ONE_IN = 50;

  private static final int MOST_RETRANSMITS = 6;

  final Network network;
  final Node from;
  final Node to;
  private final InetAddress address;
  final Draws splits;

  /** For what TCP does once something is wrong. */
  final Draws timers;

  final Mishaps.Source splitWrites;
  private final Mishaps.Source lostDatagrams;
  private final Mishaps.Source duplicatedDatagrams;
  private final Draws latencies;
  private final Draws losses;
  private final long slowness;
  private final boolean flaky;

  Link(Network network, Node from, Node to) {
    this.network = network;
    this.from = from;
    this.to = to;
    address = to.address();
    latencies = new Draws(network.seed, "latency", from.name(), to.name());
    losses = new Draws(network.seed, "loss", from.name(), to.name());
    timers = new Draws(network.seed, "TCP's timers", from.name(), to.name());
    splits = new Draws(network.seed, "split", from.name(), to.name());
    splitWrites = mishaps(Mishap.Kind.SPLIT_WRITES);
    lostDatagrams = mishaps(Mishap.Kind.LOST_DATAGRAM);
    duplicatedDatagrams = mishaps(Mishap.Kind.DUPLICATED_DATAGRAM);
    slowness = latencies.oneIn(SLOW_ONE_IN) ? drawSlowness() : 0;
    flaky = from != to && losses.oneIn(FLAKY_ONE_IN);
  }

  private Link(Link same, InetAddress address) {
    this.address = address;
    network = same.network;
    from = same.from;
    to = same.to;
    latencies = same.latencies;
    losses = same.losses;
    timers = same.timers;
    splits = same.splits;
    splitWrites = same.splitWrites;
    lostDatagrams = same.lostDatagrams;
    duplicatedDatagrams = same.duplicatedDatagrams;
    slowness = same.slowness;
    flaky = same.flaky;
  }

  /** The same way, with the same draws, to another address that the node has or had. */
  Link toAddress(InetAddress other) {
    return new Link(this, other);
  }

  boolean isToOldAddress() {
    return !address.equals(to.address());
  }

  private boolean leadsToNobody() {
    return !to.isPowered() || isToOldAddress();
  }

  Link reverse() {
    return to.linkTo(from);
  }

  private Mishaps.Source mishaps(Mishap.Kind kind) {
    return network.mishaps.source(kind, from.name(), to.name());
  }

  private long drawSlowness() {
    long times = latencies.between(1, MOST_SLOWNESS);
    String effect =
        "adds " + LogEntry.seconds(times * (network.mostLatency - network.leastLatency));
    return from != to && mishaps(Mishap.Kind.SLOW_LINK).happens(effect) ? times : 0;
  }

  boolean isCut() {
    for (Impairment impairment : network.impairments) {
      if ((impairment.effect() == Impairment.Effect.CUT
              || impairment.effect() == Impairment.Effect.CUT_OUTBOUND)
          && impairment.affects(from, to)) {
        return true;
      }
    }
    return leadsToNobody();
  }

  boolean isSlowed() {
    return total(Impairment.Effect.DELAY) > 0;
  }

  /** Whether a fault could take a packet of TCP, or the answer to it. */
  boolean mayLoseEitherWay() {
    if (network.impairments.isEmpty()) {
      return leadsToNobody();
    }
    return isCut() || reverse().isCut() || total(Impairment.Effect.LOSS) > 0;
  }

  boolean losesAProbeOrItsAnswer() {
    return isLostToAFault() || reverse().isLostToAFault();
  }

  /** Takes a packet with no bytes across, such as an acknowledgement, unless the link is cut. */
  void carry(Runnable arrival, Runnable loss) {
    boolean leftWhileCut = isCut();
    network.events.at(
        network.events.now() + usualLatency(),
        () -> (leftWhileCut || isCut() ? loss : arrival).run());
  }

  /** The mean of {@link #latency}. It draws nothing, so it shifts no other packet's time. */
  long usualLatency() {
    return from == to ? LOOPBACK_NANOS * 3 / 2 : leastLatency() + latencyRange() / 2;
  }

  private long leastLatency() {
    return network.leastLatency + slowness * latencyRange() + total(Impairment.Effect.DELAY);
  }

  private long latencyRange() {
    return network.mostLatency - network.leastLatency;
  }

  /** How long the next packet takes. It never depends on the size, which TLS varies. */
  long latency() {
    if (from == to) {
      return latencies.between(LOOPBACK_NANOS, 2 * LOOPBACK_NANOS);
    }
    return leastLatency() + latencies.between(0, latencyRange());
  }

  /** The same for TCP, to which a loss is only a delay. */
  long streamLatency() {
    long nanos = latency();
    for (int tries = 0; tries < MOST_RETRANSMITS && isLostToAFault(); tries++) {
      nanos += Backoff.LEAST_WAIT_NANOS << tries;
    }
    return nanos;
  }

  /** How many copies of the next datagram get on their way. */
  int copiesOfADatagram() {
    if (isCut() || isLostToAFault()) {
      return 0;
    }
    if (flaky && losses.oneIn(MISHAP_ONE_IN)) {
      return lostDatagrams.happens("is dropped") ? 0 : 1;
    }
    return flaky && losses.oneIn(MISHAP_ONE_IN) && duplicatedDatagrams.happens("arrives twice")
        ? 2
        : 1;
  }

  private boolean isLostToAFault() {
    long percent = total(Impairment.Effect.LOSS);
    return percent > 0 && losses.below(100) < percent;
  }

  private long total(Impairment.Effect effect) {
    long total = 0;
    for (Impairment impairment : network.impairments) {
      if (impairment.effect() == effect && impairment.affects(from, to)) {
        total = Math.min(total + impairment.amount(), LARGEST_TOTAL);
      }
    }
    return total;
  }
}

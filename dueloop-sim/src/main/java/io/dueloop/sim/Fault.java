package io.dueloop.sim;

import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.sim.internal.events.LogEntry;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something that goes wrong, for {@link Simulation#inject}. It is an immutable value, so any thread
 * may use it, and no method suspends. Faults may overlap: a link or a host heals when the last one
 * on it ends.
 */
public final class Fault {
  /**
   * The first six strike the links between the fault's hosts and all the others, and the rest those
   * hosts.
   */
  public enum Kind {
    /**
     * Drops datagrams and holds TCP's bytes, which arrive in order afterwards. A connect waits.
     * Bytes that are held for 15 minutes fail their connection.
     */
    PARTITION,
    /** As {@link #PARTITION}, only for what the fault's hosts send. */
    ONE_WAY,
    /** Adds a delay that the seed picks, from 10 ms to 2 s. */
    SLOW,
    /**
     * Loses a share of the packets that the seed picks, from 10% to 60%. For TCP that is a delay.
     */
    LOSS,
    /** Fails the open connections at both ends, and loses what is on its way. It has no length. */
    RESET,
    /** As {@link #RESET}, but both ends see a clean end of stream, as when a proxy closes. */
    HANG_UP,
    /**
     * Ends the process, with no {@code finally}. Peers see an end of stream or a reset, and
     * connects are refused. The host boots again when the fault ends.
     */
    KILL,
    /** As {@link #KILL}, but in silence. After the boot, bytes on an old connection get a reset. */
    POWER_LOSS,
    /**
     * Stops the process. Connections are still accepted, buffers fill, and timers fire late, in
     * order.
     */
    PAUSE,
    /**
     * Steps the wall clock by up to a minute either way, and changes the rate of the loop's clock
     * by up to a tenth. That clock never goes back.
     */
    CLOCK_SKEW;

    boolean isInstant() {
      return this == RESET || this == HANG_UP;
    }

    boolean isCrash() {
      return this == KILL || this == POWER_LOSS;
    }

    boolean strikesHosts() {
      return isCrash() || this == PAUSE || this == CLOCK_SKEW;
    }
  }

  /** The start of a fault that begins when it is injected. */
  static final long NOW = -1;

  final Kind kind;
  final List<String> hosts;
  final long start;

  /** {@link Nanos#NEVER} if it lasts to the end of the run. */
  final long length;

  /** For a crash of one host: which of its disk calls from the start on it strikes at. Else 0. */
  final int diskCall;

  Fault(Kind kind, List<String> hosts, long start, long length) {
    this(kind, hosts, start, length, 0);
  }

  Fault(Kind kind, List<String> hosts, long start, long length, int diskCall) {
    this.diskCall = diskCall;
    this.kind = kind;
    this.hosts = List.copyOf(hosts);
    this.start = start;
    this.length = kind.isInstant() ? 0 : length;
  }

  /**
   * A fault of these hosts, against all the others. It begins when it is injected, and lasts to the
   * end of the run.
   *
   * @throws IllegalArgumentException if no host is given
   */
  public static Fault of(Kind kind, SimHost... hosts) {
    if (Require.given(hosts, "hosts").length == 0) {
      throw new IllegalArgumentException("A fault needs a host. Pass those that it strikes.");
    }
    List<String> names =
        Stream.of(hosts)
            .map(host -> Require.given(host, "host").name())
            .distinct()
            .sorted()
            .toList();
    return new Fault(Require.given(kind, "kind"), names, NOW, Nanos.NEVER);
  }

  /** The same fault, beginning at this time of {@link Simulation#now}. */
  public Fault at(Duration time) {
    return new Fault(kind, hosts, Nanos.notNegative(time, "time"), length, diskCall);
  }

  /** The same fault, ending after this long. */
  public Fault lasting(Duration length) {
    return new Fault(kind, hosts, start, Nanos.notNegative(length, "length"), diskCall);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Fault fault
        && kind == fault.kind
        && hosts.equals(fault.hosts)
        && start == fault.start
        && length == fault.length
        && diskCall == fault.diskCall;
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind.name(), hosts, start, length, diskCall);
  }

  /** Such as "PARTITION of db at 3.200000 s for 0.150000 s". */
  @Override
  public String toString() {
    return subject()
        + (start == NOW ? " from now" : " at " + LogEntry.seconds(start))
        + (kind.isInstant()
            ? ""
            : length == Nanos.NEVER ? " to the end" : " for " + LogEntry.seconds(length))
        + (diskCall == 0 ? "" : ", at a disk call");
  }

  String subject() {
    return kind + " of " + LogEntry.oneLine(String.join(", ", hosts));
  }
}

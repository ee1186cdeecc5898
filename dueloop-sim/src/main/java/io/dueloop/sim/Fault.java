package io.dueloop.sim;

import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.sim.internal.fault.FaultSpec;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
    CLOCK_SKEW
  }

  final FaultSpec spec;

  Fault(FaultSpec spec) {
    this.spec = spec;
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
    return new Fault(
        new FaultSpec(Require.given(kind, "kind"), names, FaultSpec.NOW, Nanos.NEVER, 0));
  }

  /** The same fault, beginning at this time of {@link Simulation#now}. */
  public Fault at(Duration time) {
    return new Fault(spec.withStart(Nanos.notNegative(time, "time")));
  }

  /** The same fault, ending after this long. */
  public Fault lasting(Duration length) {
    return new Fault(spec.withLength(Nanos.notNegative(length, "length")));
  }

  /** What goes wrong. */
  public Kind kind() {
    return spec.kind();
  }

  /** The names of the hosts that it strikes, sorted. The list cannot be changed. */
  public List<String> hosts() {
    return spec.hosts();
  }

  /**
   * When it begins, as a time of {@link Simulation#now}. It is zero if {@link #at} has given none:
   * a fault whose time has passed begins when it is injected. In {@link SimulationFailure#faults},
   * such a fault has the time of its injection.
   */
  public Duration start() {
    return spec.start() == FaultSpec.NOW ? Duration.ZERO : Duration.ofNanos(spec.start());
  }

  /**
   * How long it lasts from its start, or empty if to the end of the run. It is zero for {@link
   * Kind#RESET} and {@link Kind#HANG_UP}.
   */
  public Optional<Duration> length() {
    return spec.length() == Nanos.NEVER
        ? Optional.empty()
        : Optional.of(Duration.ofNanos(spec.length()));
  }

  /**
   * For a crash that {@link Simulation#chaos} has put just before a call that changes or forces the
   * host's disk: which such call it is, counting from 1 at the fault's start. For any other fault,
   * 0.
   */
  public int diskCall() {
    return spec.diskCall();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Fault fault && spec.equals(fault.spec);
  }

  /**
   * The same in every JVM, as an enum's own hash is not, so that a set of faults repeats its order.
   */
  @Override
  public int hashCode() {
    return Objects.hash(kind().name(), hosts(), spec.start(), spec.length(), diskCall());
  }

  /** Such as "PARTITION of db at 3.200000 s for 0.150000 s". */
  @Override
  public String toString() {
    return spec.toString();
  }
}

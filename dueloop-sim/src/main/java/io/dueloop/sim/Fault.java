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
   * {@link #STALL} and the first six strike the links between the fault's hosts and all the others,
   * and the rest those hosts. {@link Simulation#chaos} uses the last five only when they are named,
   * since a program that is right may not survive them.
   */
  public enum Kind {
    /**
     * Drops datagrams and holds TCP's bytes, which arrive in order afterwards. A connect waits. As
     * on Linux, a sender whose bytes are held gives up after about 16 minutes.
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
    CLOCK_SKEW,
    /**
     * Holds up one connection or datagram until the fault ends, while others between the same hosts
     * go on.
     *
     * <p>If nothing is sent meanwhile, it holds nothing.
     */
    STALL,
    /**
     * Has disk calls take from 10 ms to seconds. In {@code toThread} that call waits, and on the
     * loop the whole host does.
     *
     * <p>The code itself runs ahead: its clocks jump, and its sends or its {@code toThread} result
     * are held back, but its changes to memory are seen early. Only a crash that is planned
     * already, and not under {@code atMostDown}, can cut the call. The whole host then stands still
     * from the call to the crash, even if the call is in {@code toThread}. After another crash of
     * {@code chaos}, the host stays down until the latest time that it has read on its wall clock.
     */
    DISK_SLOW,
    /**
     * Fails disk calls with an {@link java.io.IOException}. A {@code force} that fails may drop
     * what it was to write, and the next one succeeds.
     *
     * <p>What it has dropped is gone by the next boot, whereas Linux may go on showing it.
     */
    DISK_ERROR,
    /**
     * Cuts short or fails the writes that need room.
     *
     * <p>Deleting a file makes no room.
     */
    DISK_FULL,
    /** Flips bits of data that has been forced. It has no length. */
    CORRUPT,
    /** As {@link #POWER_LOSS}, and the disk is empty afterwards. */
    WIPE,
    /** As {@link #POWER_LOSS}, and the host's name has another IP address afterwards. */
    NEW_ADDRESS
  }

  private static final Duration LARGEST_AMOUNT = Duration.ofDays(36_525);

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

  /**
   * A fault of the one link between two hosts. {@link Kind#ONE_WAY} strikes what {@code a} sends to
   * {@code b}. It begins when it is injected, and lasts to the end of the run.
   *
   * @throws IllegalArgumentException if the kind strikes hosts and not links, or the hosts are the
   *     same
   */
  public static Fault between(Kind kind, SimHost a, SimHost b) {
    FaultSpec spec = of(kind, Require.given(a, "a")).spec;
    if (FaultSpec.strikesHosts(kind)) {
      throw new IllegalArgumentException(kind + " strikes a host, and not a link. Use Fault.of.");
    }
    if (a.name().equals(Require.given(b, "b").name())) {
      throw new IllegalArgumentException("Both ends of the link are " + a + ". Pass two hosts.");
    }
    return new Fault(spec.withHosts(spec.hosts(), List.of(b.name())));
  }

  /**
   * The same fault, with a strength that the seed does not pick: the delay of {@link Kind#SLOW} or
   * {@link Kind#DISK_SLOW}, or the step of {@link Kind#CLOCK_SKEW}. A negative step goes back, and
   * the rate of the loop's clock stays as it is.
   *
   * @throws IllegalArgumentException for another kind, a negative delay, or more than 100 years
   */
  public Fault by(Duration amount) {
    if (kind() != Kind.SLOW && kind() != Kind.DISK_SLOW && kind() != Kind.CLOCK_SKEW) {
      throw new IllegalArgumentException(
          "Only SLOW, DISK_SLOW and CLOCK_SKEW have an amount. To say how long "
              + kind()
              + " goes on, use lasting.");
    }
    if (kind() != Kind.CLOCK_SKEW) {
      Nanos.notNegative(amount, "amount");
    }
    if (Require.given(amount, "amount").compareTo(LARGEST_AMOUNT) > 0
        || amount.compareTo(LARGEST_AMOUNT.negated()) < 0) {
      throw new IllegalArgumentException("The amount is " + amount + ". Pass 100 years at most.");
    }
    return new Fault(spec.withAmount(amount.toNanos()));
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

  /**
   * The names of the hosts that it strikes, sorted, and then those of {@link #farSide}. The list
   * cannot be changed.
   */
  public List<String> hosts() {
    return spec.bothSides();
  }

  /**
   * For a fault that strikes only some links, the hosts at their other ends, sorted: the {@code b}
   * of {@link #between}. Otherwise it is empty. The list cannot be changed.
   */
  public List<String> farSide() {
    return spec.farSide();
  }

  /** What {@link #by} has given, or empty if the seed picks the strength. */
  public Optional<Duration> amount() {
    return spec.amount() == FaultSpec.DRAWN
        ? Optional.empty()
        : Optional.of(Duration.ofNanos(spec.amount()));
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
   * Kind#RESET}, {@link Kind#HANG_UP} and {@link Kind#CORRUPT}.
   */
  public Optional<Duration> length() {
    return spec.length() == Nanos.NEVER
        ? Optional.empty()
        : Optional.of(Duration.ofNanos(spec.length()));
  }

  /**
   * For a fault that {@link Simulation#chaos} has put just before a call that changes or forces the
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
    return Objects.hash(
        kind().name(), hosts(), spec.start(), spec.length(), diskCall(), spec.amount());
  }

  /** Such as "PARTITION of db at 3.200000 s for 0.150000 s". */
  @Override
  public String toString() {
    return spec.toString();
  }
}

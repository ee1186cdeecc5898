package io.dueloop.sim.internal.fault;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.LogEntry;
import java.util.List;
import java.util.stream.Stream;

/**
 * A fault as the simulator handles it, with its times in nanoseconds. The API's {@code Fault} wraps
 * one.
 *
 * @param hosts their names, sorted
 * @param farSide for a fault of the network, the hosts at the other ends of the links that it
 *     strikes, sorted; empty for all the others
 * @param start {@link #NOW} if it begins when it is injected
 * @param length {@link Nanos#NEVER} if it lasts to the end of the run
 * @param diskCall for a fault of one host, which of its disk calls from the start on it strikes at;
 *     else 0
 * @param amount a delay or a step of the clock; {@link #DRAWN} if the seed picks it
 * @param strengthKey see {@link Strength#pinned}; {@link #DRAWN} unless shrinking has set it
 */
public record FaultSpec(
    Fault.Kind kind,
    List<String> hosts,
    List<String> farSide,
    long start,
    long length,
    int diskCall,
    long amount,
    long strengthKey) {
  public static final long NOW = -1;
  public static final long DRAWN = Long.MIN_VALUE;

  public FaultSpec {
    hosts = List.copyOf(hosts);
    farSide = List.copyOf(farSide);
    length = isInstant(kind) ? 0 : length;
  }

  /** A fault of these hosts against all the others, whose strength the seed picks. */
  public FaultSpec(Fault.Kind kind, List<String> hosts, long start, long length, int diskCall) {
    this(kind, hosts, List.of(), start, length, diskCall, DRAWN, DRAWN);
  }

  public static boolean isInstant(Fault.Kind kind) {
    return kind == Fault.Kind.RESET || kind == Fault.Kind.HANG_UP || kind == Fault.Kind.CORRUPT;
  }

  public static boolean isCrash(Fault.Kind kind) {
    return switch (kind) {
      case KILL, POWER_LOSS, WIPE, NEW_ADDRESS -> true;
      default -> false;
    };
  }

  /** The other kinds strike the links between hosts. */
  public static boolean strikesHosts(Fault.Kind kind) {
    return switch (kind) {
      case PARTITION, ONE_WAY, SLOW, LOSS, RESET, HANG_UP, STALL -> false;
      default -> true;
    };
  }

  /** Whether it can destroy what a host has forced to its disk. */
  public static boolean destroysData(Fault.Kind kind) {
    return kind == Fault.Kind.WIPE || kind == Fault.Kind.CORRUPT;
  }

  /** Whether what it does to a disk may show only at the next boot. */
  static boolean isLatent(Fault.Kind kind) {
    return kind == Fault.Kind.DISK_ERROR
        || kind == Fault.Kind.DISK_FULL
        || kind == Fault.Kind.CORRUPT;
  }

  /** Whether a host may know less after it, or after its next boot, than it did before. */
  static boolean mayLoseState(Fault.Kind kind) {
    return isCrash(kind) || isLatent(kind);
  }

  /** Whether it can be aimed at one disk call. */
  static boolean fitsDiskCall(Fault.Kind kind) {
    return switch (kind) {
      case KILL, POWER_LOSS, DISK_SLOW, DISK_ERROR, DISK_FULL -> true;
      default -> false;
    };
  }

  /** The hosts, and then the far side. */
  public List<String> bothSides() {
    return Stream.concat(hosts.stream(), farSide.stream()).toList();
  }

  public FaultSpec withHosts(List<String> names, List<String> far) {
    return new FaultSpec(kind, names, far, start, length, diskCall, amount, strengthKey);
  }

  public FaultSpec withStart(long nanos) {
    return new FaultSpec(kind, hosts, farSide, nanos, length, diskCall, amount, strengthKey);
  }

  public FaultSpec withLength(long nanos) {
    return new FaultSpec(kind, hosts, farSide, start, nanos, diskCall, amount, strengthKey);
  }

  public FaultSpec withDiskCall(int number) {
    return new FaultSpec(kind, hosts, farSide, start, length, number, amount, strengthKey);
  }

  public FaultSpec withAmount(long nanos) {
    return new FaultSpec(kind, hosts, farSide, start, length, diskCall, nanos, strengthKey);
  }

  public FaultSpec withStrengthKey(long key) {
    return new FaultSpec(kind, hosts, farSide, start, length, diskCall, amount, key);
  }

  /** Such as "PARTITION of db". Digests and draws depend on it, and so do stored tokens. */
  public String subject() {
    String near = String.join(", ", hosts);
    String far = String.join(", ", farSide);
    return kind
        + LogEntry.oneLine(
            farSide.isEmpty()
                ? " of " + near
                : kind == Fault.Kind.ONE_WAY
                    ? " from " + near + " to " + far
                    : " between " + near + " and " + far);
  }

  @Override
  public String toString() {
    return subject()
        + (start == NOW ? " from now" : " at " + LogEntry.seconds(start))
        + (isInstant(kind)
            ? ""
            : length == Nanos.NEVER ? " to the end" : " for " + LogEntry.seconds(length))
        + (diskCall == 0 ? "" : ", at a disk call");
  }
}

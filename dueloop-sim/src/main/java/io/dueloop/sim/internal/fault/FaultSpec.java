package io.dueloop.sim.internal.fault;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.LogEntry;
import java.util.List;

/**
 * A fault as the simulator handles it, with its times in nanoseconds. The API's {@code Fault} wraps
 * one.
 *
 * @param hosts their names, sorted
 * @param start {@link #NOW} if it begins when it is injected
 * @param length {@link Nanos#NEVER} if it lasts to the end of the run
 * @param diskCall for a crash of one host, which of its disk calls from the start on it strikes at;
 *     else 0
 */
public record FaultSpec(
    Fault.Kind kind, List<String> hosts, long start, long length, int diskCall) {
  public static final long NOW = -1;

  public FaultSpec {
    hosts = List.copyOf(hosts);
    length = isInstant(kind) ? 0 : length;
  }

  public static boolean isInstant(Fault.Kind kind) {
    return kind == Fault.Kind.RESET || kind == Fault.Kind.HANG_UP;
  }

  public static boolean isCrash(Fault.Kind kind) {
    return kind == Fault.Kind.KILL || kind == Fault.Kind.POWER_LOSS;
  }

  /** The other kinds strike the links between hosts. */
  public static boolean strikesHosts(Fault.Kind kind) {
    return isCrash(kind) || kind == Fault.Kind.PAUSE || kind == Fault.Kind.CLOCK_SKEW;
  }

  public FaultSpec withStart(long nanos) {
    return new FaultSpec(kind, hosts, nanos, length, diskCall);
  }

  public FaultSpec withLength(long nanos) {
    return new FaultSpec(kind, hosts, start, nanos, diskCall);
  }

  /** Such as "PARTITION of db". Digests and draws depend on it, and so do stored tokens. */
  public String subject() {
    return kind + " of " + LogEntry.oneLine(String.join(", ", hosts));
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

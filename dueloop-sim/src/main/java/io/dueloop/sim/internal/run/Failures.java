package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.events.EventLog;
import io.dueloop.sim.internal.events.LogEntry;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * All that has gone wrong in one run. The first failure to become known ends the run, but need not
 * be the earliest: that nobody awaits a failed task is known only at the end.
 */
final class Failures {
  private final EventLog eventLog;

  /** In the order in which they became known. Any thread may add one. */
  private final Queue<Failure> known = new ConcurrentLinkedQueue<>();

  /** Where tasks and futures have failed, in case nobody awaits them. */
  private final Map<Throwable, EventLog.Place> places = new WeakHashMap<>();

  private volatile boolean any;

  Failures(EventLog eventLog) {
    this.eventLog = eventLog;
  }

  boolean any() {
    return any;
  }

  /** From any thread. */
  void add(String host, Verdict why) {
    add(new Failure(eventLog.place(), host, why));
  }

  private void add(Failure failure) {
    known.add(failure);
    any = true;
  }

  void futureFailed(Throwable error) {
    places.put(error, eventLog.place());
  }

  /** Adds it where its task or future failed. */
  void addUnawaited(String host, Verdict why) {
    add(new Failure(places.getOrDefault(why.cause(), eventLog.place()), host, why));
  }

  List<Failure> earliestFirst() {
    return known.stream().sorted(Comparator.comparing(Failure::place)).toList();
  }

  /**
   * The earliest failure, or null if there is none. Its identity includes that of the failure which
   * ended the run, so that shrinking keeps both.
   */
  @Nullable Verdict verdict() {
    if (!any) {
      return null;
    }
    Verdict earliest = earliestFirst().get(0).verdict();
    boolean repeats =
        known.stream().noneMatch(each -> each.verdict().identity().equals(Verdict.NOT_REPEATABLE));
    return earliest.identifiedBy(
        repeats
            ? earliest.identity() + "\n" + known.element().verdict().identity()
            : Verdict.NOT_REPEATABLE);
  }

  /** Puts each among the events. */
  void log() {
    List<Failure> all = earliestFirst();
    for (Failure failure : all) {
      eventLog.annotate(
          failure.place(),
          LogEntry.Type.FAILURE,
          failure.host(),
          failure.host().isEmpty() ? "The run fails:" : "fails:",
          failure.verdict().inOneLine());
    }
    if (!all.isEmpty() && !all.get(0).host().isEmpty()) {
      eventLog.setFailedHost(all.get(0).host());
    }
  }
}

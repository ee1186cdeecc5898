package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.Snapshot;
import io.dueloop.sim.internal.run.ThreadReport;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/** Puts snapshots of threads into words. None calls a program's {@code toString}. */
final class ThreadReports {
  private ThreadReports() {}

  static List<ThreadReport> of(List<Snapshot> threads) {
    return threads.stream().map(thread -> report(thread, threads)).toList();
  }

  private static ThreadReport report(Snapshot thread, List<Snapshot> all) {
    List<String> facts = new ArrayList<>();
    if (thread.awaited != null) {
      Snapshot holder = LockWatch.holder(thread, all);
      facts.add(
          "waits "
              + waitOf(thread, thread.awaited)
              + (holder == null ? "" : ", held by " + nameOf(holder, thread)));
    }
    thread.monitors.forEach(held -> facts.add("holds the monitor of " + describe(held)));
    all.stream()
        .filter(waiter -> waiter.isParked && thread.holdsUp(waiter))
        .map(waiter -> "holds " + describe(waiter.awaited))
        .distinct()
        .forEach(facts::add);
    return new ThreadReport(hostOf(thread), nameOf(thread), thread.state, facts, thread.stack);
  }

  private static String waitOf(Snapshot thread, Object awaited) {
    if (thread.isParked) {
      return "for " + describe(awaited);
    }
    if (thread.state == Thread.State.BLOCKED) {
      return "for the monitor of " + describe(awaited);
    }
    return awaited instanceof Thread joined
        ? "for the end of '" + joined.getName() + "'"
        : "to be notified on " + describe(awaited);
  }

  private static String hostOf(Snapshot thread) {
    return BootThreads.of(thread.strand).boot.toString();
  }

  private static String nameOf(Snapshot thread) {
    String name = thread.strand.visible.getName();
    return name.isEmpty() ? "#" + thread.strand.id : name;
  }

  private static String nameOf(Snapshot thread, Snapshot seenFrom) {
    return "'"
        + nameOf(thread)
        + (thread.strand.guest == seenFrom.strand.guest ? "'" : "' of " + hostOf(thread));
  }

  /** The JDK's locks park for an inner object, and are better known by the outer one's name. */
  private static String describe(@Nullable Object lock) {
    if (lock == null || lock instanceof Class<?>) {
      return String.valueOf(lock);
    }
    Class<?> type = lock.getClass();
    if (type.getName().startsWith("java.util.concurrent.")) {
      return lock instanceof Condition ? "a Condition" : "a " + type.getNestHost().getSimpleName();
    }
    return "a " + type.getTypeName();
  }
}

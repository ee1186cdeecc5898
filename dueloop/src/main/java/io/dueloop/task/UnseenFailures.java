package io.dueloop.task;

import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.loop.Engine;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The failures on a loop that nobody has looked at. A program may look as late as it likes, so each
 * is reported when that has become impossible: when the loop closes or, to spare a server that
 * never does from hoarding them, after the garbage collector found it unreachable.
 *
 * <p>In virtual time they all wait for the close, since the collector must not decide what happens
 * when.
 */
final class UnseenFailures {
  private final Engine engine;
  private final Set<Entry> entries = new LinkedHashSet<>();
  private final ReferenceQueue<FailedOutcome> unreachable = new ReferenceQueue<>();

  UnseenFailures(Engine engine) {
    this.engine = engine;
  }

  FailedOutcome track(FutureState<?> future, Throwable error) {
    reportUnreachable();
    FailedOutcome failure = new FailedOutcome(error);
    if (!(error instanceof CancelledError) && !Diagnostics.wasReported(error)) {
      failure.unseen = new Entry(failure, future);
      entries.add(failure.unseen);
      if (engine.world != null) {
        engine.world.futureFailed(error);
      }
    }
    return failure;
  }

  void reportUnreachable() {
    if (entries.isEmpty()) {
      return;
    }
    for (Reference<?> gone = unreachable.poll(); gone != null; gone = unreachable.poll()) {
      Entry entry = (Entry) gone;
      if (entry.seenElsewhere) {
        entry.forget();
      } else if (!engine.hasVirtualClock()) {
        engine.enqueue(entry::report);
      }
    }
  }

  void reportOlderThan(long time) {
    entries.stream().filter(entry -> entry.time < time).toList().forEach(Entry::report);
  }

  void reportAll() {
    List.copyOf(entries).forEach(Entry::report);
  }

  final class Entry extends WeakReference<FailedOutcome> {
    private final Throwable error;
    private final String source;
    private final long time;
    private final @Nullable CallSite site;

    /** Whether a thread outside the loop has looked at it. */
    volatile boolean seenElsewhere;

    Entry(FailedOutcome failure, FutureState<?> future) {
      super(failure, unreachable);
      error = failure.error;
      time = future.tasks().loop.time();
      source = future.describeUnawaited();
      site = future.site();
    }

    void forget() {
      entries.remove(this);
    }

    void report() {
      if (entries.remove(this) && !seenElsewhere) {
        engine.report("Nobody awaited the failure of " + source, error, site);
      }
    }
  }
}

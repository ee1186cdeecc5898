package io.dueloop.task;

import io.dueloop.internal.CallSite;
import io.dueloop.internal.Host;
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
 */
final class UnseenFailures {
  private final Host host;
  private final Set<Entry> entries = new LinkedHashSet<>();
  private final ReferenceQueue<Failure> unreachable = new ReferenceQueue<>();

  UnseenFailures(Host host) {
    this.host = host;
  }

  Failure track(Cell<?> cell, Throwable error) {
    reportUnreachable();
    Failure failure = new Failure(error);
    if (!(error instanceof CancelledError)) {
      failure.unseen = new Entry(failure, cell);
      entries.add(failure.unseen);
    }
    return failure;
  }

  void reportUnreachable() {
    if (entries.isEmpty()) {
      return;
    }
    for (Reference<?> gone = unreachable.poll(); gone != null; gone = unreachable.poll()) {
      host.enqueue(((Entry) gone)::report);
    }
  }

  void reportAll() {
    List.copyOf(entries).forEach(Entry::report);
  }

  final class Entry extends WeakReference<Failure> {
    private final Throwable error;
    private final String source;
    private final @Nullable CallSite site;

    Entry(Failure failure, Cell<?> cell) {
      super(failure, unreachable);
      error = failure.error;
      source = cell.describe();
      site = cell.site();
    }

    void forget() {
      entries.remove(this);
    }

    void report() {
      if (entries.remove(this)) {
        host.report("Nobody awaited the failure of " + source, error, site);
      }
    }
  }
}

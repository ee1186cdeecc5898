package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Waits for a part whose gather has failed already, to add its failure to the gather's as
 * suppressed. A long-lived part can outlast any number of gathers, so it has one such listener,
 * which knows only the latest of them, and keeps none alive.
 */
final class LateFailure extends DoneListener {
  private static final int MOST_GATHERS = 16;

  private final FutureState<?> part;
  private final Deque<WeakReference<Throwable>> firstFailures = new ArrayDeque<>(1);

  private LateFailure(FutureState<?> part) {
    this.part = part;
  }

  /**
   * Has a failure of the {@code pending} part added to {@code first}. For a shield it listens to
   * the future inside, which would otherwise keep every such shield.
   */
  static void addTo(Throwable first, FutureState<?> pending) {
    FutureState<?> inner = pending instanceof Shield<?> shield ? shield.innermost() : pending;
    FutureState<?> part = inner.isDone() ? pending : inner;
    if (!(part.firstListener() instanceof LateFailure)) {
      part.listenFirst(new LateFailure(part));
    }
    Deque<WeakReference<Throwable>> known =
        ((LateFailure) requireNonNull(part.firstListener())).firstFailures;
    if (known.size() == MOST_GATHERS) {
      known.remove();
    }
    known.add(new WeakReference<>(first));
  }

  @Override
  public void run() {
    FailedOutcome late = part.failure();
    if (late == null) {
      return;
    }
    // With no exception left to add it to, it is reported, unless that would let the garbage
    // collector decide what happens in virtual time.
    if (part.tasks().access.hasVirtualClock()) {
      late.markSeen();
    }
    for (WeakReference<Throwable> reference : firstFailures) {
      Throwable first = reference.get();
      if (first != null && late.markSeen() != first) {
        first.addSuppressed(late.error);
      }
    }
  }
}

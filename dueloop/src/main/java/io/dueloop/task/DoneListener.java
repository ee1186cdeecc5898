package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.loop.Engine;
import org.jspecify.annotations.Nullable;

/**
 * A job that is queued when one {@link FutureState} is done. A future's listeners form a ring, so
 * leaving takes constant time.
 */
abstract class DoneListener implements Job {
  /** Both are null while it listens to no future. */
  @Nullable DoneListener previous;

  @Nullable DoneListener next;

  /** A listener of Dueloop's own. */
  static DoneListener of(Runnable action) {
    return new DoneListener() {
      @Override
      public void run() {
        action.run();
      }

      @Override
      public boolean isInternal() {
        return InternalCallback.is(action);
      }
    };
  }

  /** One whose action is an {@link InternalCallback}. */
  static DoneListener internal(InternalCallback action) {
    return of(action);
  }

  /** Called as the future becomes done, or at once if it is. It must not run users' code. */
  void futureIsDone(Engine loop) {
    loop.enqueue(this);
  }

  final DoneListener link(DoneListener before, DoneListener after) {
    previous = before;
    next = after;
    before.next = this;
    after.previous = this;
    return this;
  }

  final void unlink() {
    requireNonNull(previous).next = next;
    requireNonNull(next).previous = previous;
    previous = null;
    next = null;
  }
}

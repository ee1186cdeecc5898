package io.dueloop.internal.job;

import org.jspecify.annotations.Nullable;

/**
 * A callback of Dueloop's own, of which no user can tell on which thread it runs. So a task that
 * holds the baton may run it in place of the loop's thread, which saves two wake-ups by the kernel.
 *
 * <p>It must call no callback of a user's, apart from reporting a failure, as a task's own calls
 * do. Nor may it spawn a task, which would inherit the thread locals of whichever task had the
 * baton.
 */
public interface InternalCallback extends Runnable {
  /** Gives a lambda this type. */
  static Runnable of(InternalCallback callback) {
    return callback;
  }

  /** Whether this is one, or a job that is as good. Null stands for a cancelled callback. */
  static boolean is(@Nullable Runnable entry) {
    return entry == null
        || entry instanceof InternalCallback
        || (entry instanceof Job job && job.isInternal());
  }
}

package io.dueloop;

/**
 * A callback that has been scheduled. Dueloop implements this interface and may add methods to it;
 * do not implement it.
 *
 * <p>Only the loop's owner may use a handle, except one from {@link EventLoop#callSoonThreadsafe},
 * which works from any thread.
 */
public interface Handle {
  /**
   * Prevents the callback from running (again), and lets go of it at once.
   *
   * @return true if this call prevented a run; false, having changed nothing, if the callback was
   *     already cancelled, or runs only once and has started
   */
  boolean cancel();

  /** Whether a run was prevented, by {@link #cancel} or because the loop closed. */
  boolean isCancelled();
}

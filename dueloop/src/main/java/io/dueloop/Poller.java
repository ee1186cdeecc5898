package io.dueloop;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;

/**
 * How a loop waits for I/O. The default is a {@link Selector}; implement this interface to put
 * another I/O engine under a loop, and pass it to {@link EventLoop.Builder#poller}.
 *
 * <p>The loop calls {@link #wakeUp} and {@link #ownChannels} from any thread, and all else from one
 * thread at a time. No method may suspend.
 */
public interface Poller {
  /**
   * Starts to watch a channel that is non-blocking and not registered at present.
   *
   * @param ops the interest set, of {@link SelectionKey}'s constants
   * @param onReady to be called from within {@link #poll}, with the operations that are ready; it
   *     only queues work, so it is safe to call under a lock
   */
  Registration register(SelectableChannel channel, int ops, IntConsumer onReady) throws IOException;

  /**
   * How many channels are registered, the poller's own included. With none, the loop sleeps without
   * the poller, and may be idle. A channel that was closed counts until the next poll at most.
   */
  int channels();

  /**
   * How many of the {@link #channels} are the poller's own, and not from {@link #register}, for
   * {@link LoopStats#channels}. Any thread may ask, and a recent answer will do. The default is 0.
   */
  default int ownChannels() {
    return 0;
  }

  /**
   * Reports the channels that are ready, after waiting for the first of them or for {@link
   * #wakeUp}. It may return early, so round the time down: the loop times the last millisecond
   * before a deadline itself. It must return if the thread is interrupted, and keep the flag.
   *
   * @param timeoutNanos the longest wait: 0 for none, {@link Long#MAX_VALUE} for no limit
   * @return whether any channel was ready
   */
  boolean poll(long timeoutNanos) throws IOException;

  /**
   * Called once, before any other method. A poller that runs handlers of its own inside {@link
   * #poll} passes each to {@code dispatcher}, which runs it at once as a callback of the loop: the
   * watchdog sees it, and its exception is reported.
   *
   * @return whether this poller does that; if not, a task's thread may poll too, which is faster
   */
  default boolean attach(Executor dispatcher) {
    return false;
  }

  /** Gives closed channels back to the kernel now, if that would otherwise wait for a poll. */
  default void releaseClosed() throws IOException {}

  /**
   * Called on a task's thread before the task suspends. A poller whose own code may be further up
   * that stack, and must not be left half-way, throws {@link IllegalStateException} to refuse.
   */
  default void beforeSuspend() {}

  /** Ends the wait of the poll under way. If there is none, the next poll must not wait. */
  void wakeUp();

  /** The first step of closing: closes the poller's own channels, while callbacks can still run. */
  default void closeChannels() {}

  /** The last step of closing: frees the poller. A later {@link #wakeUp} must do no harm. */
  void close() throws IOException;

  /** A channel that a poller watches. Both methods do nothing once the channel is closed. */
  interface Registration {
    /** Replaces the interest set. */
    void interest(int ops);

    /** Stops watching. The channel stays open, and may be registered again at once. */
    void cancel();
  }
}

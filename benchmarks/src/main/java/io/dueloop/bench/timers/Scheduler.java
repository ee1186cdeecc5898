package io.dueloop.bench.timers;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * A contender's timers, on a thread of its own. All but {@link #execute} and {@link #inTurns} is
 * called on that thread. A slot keeps a timer's handle, in whatever form is cheapest.
 */
interface Scheduler extends Executor {
  void reserveSlots(int count);

  void after(long delayNanos, Runnable callback);

  void set(int slot, long delayNanos, Runnable callback);

  boolean cancel(int slot);

  /** Has it watch a listening socket, if it does I/O at all. */
  default void listen() throws IOException {}

  /**
   * Runs the turns on its thread, letting it do its upkeep between them, and waits for the last.
   */
  default void inTurns(int turns, Runnable turn) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    execute(
        new Runnable() {
          private int left = turns;

          @Override
          public void run() {
            turn.run();
            if (--left > 0) {
              execute(this);
            } else {
              done.complete(true);
            }
          }
        });
    done.join();
  }

  /** For contenders whose handles are objects. */
  abstract class WithHandles<H> implements Scheduler {
    private Object[] handles = {};

    abstract H schedule(long delayNanos, Runnable callback);

    abstract boolean cancelHandle(H handle);

    @Override
    public final void reserveSlots(int count) {
      handles = new Object[count];
    }

    @Override
    public void after(long delayNanos, Runnable callback) {
      schedule(delayNanos, callback);
    }

    @Override
    public final void set(int slot, long delayNanos, Runnable callback) {
      handles[slot] = schedule(delayNanos, callback);
    }

    @Override
    @SuppressWarnings("unchecked")
    public final boolean cancel(int slot) {
      return cancelHandle((H) handles[slot]);
    }
  }
}

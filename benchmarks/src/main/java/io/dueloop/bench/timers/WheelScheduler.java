package io.dueloop.bench.timers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import io.netty.util.TimerTask;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Netty's HashedWheelTimer. It runs callbacks on a second thread, to the nearest tick. */
final class WheelScheduler extends Scheduler.WithHandles<Timeout> {
  private final Executor caller = Executors.newSingleThreadExecutor();
  private final HashedWheelTimer wheel;

  /** Its users write TimerTasks, so one is reused for as long as the callback is the same. */
  private Adapter adapter = new Adapter(() -> {});

  private record Adapter(Runnable callback) implements TimerTask {
    @Override
    public void run(Timeout timeout) {
      callback.run();
    }
  }

  WheelScheduler(int tickMillis) {
    wheel = new HashedWheelTimer(tickMillis, MILLISECONDS, 8192);
  }

  @Override
  public void execute(Runnable callback) {
    caller.execute(callback);
  }

  @Override
  Timeout schedule(long delayNanos, Runnable callback) {
    if (adapter.callback != callback) {
      adapter = new Adapter(callback);
    }
    return wheel.newTimeout(adapter, delayNanos, NANOSECONDS);
  }

  @Override
  boolean cancelHandle(Timeout handle) {
    return handle.cancel();
  }
}

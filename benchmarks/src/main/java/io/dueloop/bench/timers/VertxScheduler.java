package io.dueloop.bench.timers;

import io.dueloop.bench.harness.Fixtures;
import io.vertx.core.Context;
import io.vertx.core.Vertx;

/** One event loop of Vert.x, whose delays are whole milliseconds. */
final class VertxScheduler implements Scheduler {
  private final Vertx vertx = Fixtures.newVertx();
  private final Context context = vertx.getOrCreateContext();
  private long[] ids = {};

  @Override
  public void execute(Runnable callback) {
    context.runOnContext(nothing -> callback.run());
  }

  @Override
  public void reserveSlots(int count) {
    ids = new long[count];
  }

  @Override
  public void after(long delayNanos, Runnable callback) {
    schedule(delayNanos, callback);
  }

  @Override
  public void set(int slot, long delayNanos, Runnable callback) {
    ids[slot] = schedule(delayNanos, callback);
  }

  private long schedule(long delayNanos, Runnable callback) {
    return vertx.setTimer(delayNanos / 1_000_000 + 1, id -> callback.run());
  }

  @Override
  public boolean cancel(int slot) {
    return vertx.cancelTimer(ids[slot]);
  }
}

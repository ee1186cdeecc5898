package io.dueloop.netty;

import io.dueloop.EventLoop;
import io.netty.util.concurrent.Ticker;
import java.util.concurrent.TimeUnit;

/** The loop's clock for Netty's handlers, which gives them virtual time too. */
record LoopTicker(EventLoop loop) implements Ticker {
  @Override
  public long initialNanoTime() {
    return 0;
  }

  @Override
  public long nanoTime() {
    return loop.time();
  }

  @Override
  public void sleep(long delay, TimeUnit unit) throws InterruptedException {
    unit.sleep(delay);
  }
}

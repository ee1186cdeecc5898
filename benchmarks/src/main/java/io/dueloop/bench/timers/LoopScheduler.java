package io.dueloop.bench.timers;

import static java.time.Duration.ofNanos;

import io.dueloop.EventLoop;
import io.dueloop.TimerHandle;
import io.dueloop.bench.harness.Fixtures;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Transport;
import io.dueloop.net.Transports;
import java.io.IOException;

/** Dueloop. */
final class LoopScheduler extends Scheduler.WithHandles<TimerHandle> {
  private final EventLoop loop;

  LoopScheduler() {
    this(EventLoop.builder());
  }

  LoopScheduler(EventLoop.Builder builder) {
    this(builder.build().start());
  }

  LoopScheduler(EventLoop loop) {
    this.loop = loop;
  }

  @Override
  public void execute(Runnable callback) {
    loop.execute(callback);
  }

  @Override
  TimerHandle schedule(long delayNanos, Runnable callback) {
    return loop.callLater(ofNanos(delayNanos), callback);
  }

  @Override
  boolean cancelHandle(TimerHandle handle) {
    return handle.cancel();
  }

  @Override
  public void listen() throws IOException {
    Transports.listen(loop, Fixtures.ANY_PORT, NetOptions.defaults(), () -> Transport::write);
  }
}

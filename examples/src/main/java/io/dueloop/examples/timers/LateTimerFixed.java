package io.dueloop.examples.timers;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import java.io.IOException;

/** {@link LateTimer}, with the blocking request on another thread, so the timer is on time. */
final class LateTimerFixed {
  private LateTimerFixed() {}

  public static void main(String[] args) throws IOException {
    try (SilentServer server = new SilentServer();
        EventLoop loop = EventLoop.builder().debug(true).build()) {
      Async.spawn(loop, "request", () -> Async.toThread(server::request));
      LateTimer.greetInTwoSeconds(loop, () -> {});
      loop.runUntilIdle();
    }
  }
}

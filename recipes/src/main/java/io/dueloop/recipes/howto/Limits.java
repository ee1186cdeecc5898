package io.dueloop.recipes.howto;

import io.dueloop.EventLoop;
import io.dueloop.sync.AsyncSemaphore;
import java.time.Duration;

/** Limits the calls that are in progress, and those that begin within a span of time. */
final class Limits {
  private Limits() {}

  static Mirror atMost(int atOnce, Mirror mirror) {
    AsyncSemaphore permits = new AsyncSemaphore(atOnce);
    return path -> permits.withPermit(() -> mirror.get(path));
  }

  static Mirror paced(int calls, Duration window, Mirror mirror) {
    AsyncSemaphore permits = new AsyncSemaphore(calls);
    return path -> {
      permits.acquire();
      EventLoop.current().callLater(window, permits::release);
      return mirror.get(path);
    };
  }
}

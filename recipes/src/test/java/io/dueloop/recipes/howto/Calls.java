package io.dueloop.recipes.howto;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes mirrors that take virtual time, and logs what happens to their calls, with milliseconds.
 */
final class Calls {
  final List<String> log = new ArrayList<>();

  static long now() {
    return Duration.ofNanos(EventLoop.current().time()).toMillis();
  }

  Mirror answering(String name, long millis) {
    return path -> {
      log.add(now() + " " + name + " gets " + path);
      try {
        Async.sleep(Duration.ofMillis(millis));
      } catch (CancelledError cancelled) {
        log.add(now() + " " + name + " is cancelled");
        throw cancelled;
      }
      return name;
    };
  }

  Mirror failing(String name, long millis) {
    return path -> {
      throw new IOException(answering(name, millis).get(path));
    };
  }
}

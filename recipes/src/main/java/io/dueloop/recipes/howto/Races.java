package io.dueloop.recipes.howto;

import io.dueloop.sync.AsyncEvent;
import io.dueloop.task.Async;
import io.dueloop.task.Body;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Asks several mirrors, and takes the first answer. */
final class Races {
  private Races() {}

  static String fastest(List<Mirror> mirrors, String path) throws Exception {
    List<Body<String, IOException>> runners = new ArrayList<>();
    for (Mirror mirror : mirrors) {
      runners.add(() -> mirror.get(path));
    }
    return Async.race(runners);
  }

  static String hedged(Mirror first, Mirror second, String path, Duration delay) throws Exception {
    AsyncEvent firstFailed = new AsyncEvent();
    return Async.race(
        List.of(
            () -> {
              try {
                return first.get(path);
              } catch (IOException failure) {
                firstFailed.set();
                throw failure;
              }
            },
            () -> {
              Async.timeoutOrElse(delay, firstFailed::await, () -> {});
              return second.get(path);
            }));
  }
}

package io.dueloop.recipes.howto;

import io.dueloop.task.Async;
import io.dueloop.task.Body;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.random.RandomGenerator;

/** Tries a call again, with a time-out on each attempt and a growing random pause between them. */
final class Retries {
  private Retries() {}

  static <T> T retry(int attempts, RandomGenerator random, Body<T, IOException> call)
      throws IOException, TimeoutException {
    long longestPause = 100;
    for (int attempt = 1; ; attempt++) {
      try {
        return Async.timeout(Duration.ofSeconds(2), call);
      } catch (IOException | TimeoutException failure) {
        if (attempt >= attempts) {
          throw failure;
        }
      }
      Async.sleep(Duration.ofMillis(random.nextLong(longestPause)));
      longestPause = Math.min(2 * longestPause, 10_000);
    }
  }
}

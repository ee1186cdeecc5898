package io.dueloop.examples.tasks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.dueloop.EventLoop;
import io.dueloop.junit.LoopTest;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@LoopTest
class RateLimiterTest {
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final List<String> served = new ArrayList<>();

  @Test
  void servesABurstAndThenOneForEachIntervalInOrder() {
    serve(new RateLimiter(2, SECOND), "a", "b", "c", "d");
    assertEquals(List.of("a at 0", "b at 0", "c at 1000", "d at 2000"), served);
  }

  @Test
  void savesUpNoMoreThanItsCapacity() {
    RateLimiter limiter = new RateLimiter(2, SECOND);
    Async.sleep(Duration.ofSeconds(60));
    serve(limiter, "a", "b", "c");
    assertEquals(List.of("a at 60000", "b at 60000", "c at 61000"), served);
  }

  /** At 1,000 ms, the time-out and the token come at the same instant. */
  @ParameterizedTest
  @ValueSource(ints = {0, 400, 1000})
  void waiterThatTimesOutTakesNoToken(int patienceMillis) {
    RateLimiter limiter = new RateLimiter(1, SECOND);
    limiter.acquire();
    assertThrows(
        TimeoutException.class,
        () -> Async.timeout(Duration.ofMillis(patienceMillis), limiter::acquire));
    serve(limiter, "a", "b");
    assertEquals(List.of("a at 1000", "b at 2000"), served);
  }

  @Test
  void cancelledWaitersLeaveTheirTokensToThoseBehind() {
    RateLimiter limiter = new RateLimiter(1, SECOND);
    limiter.acquire();
    Task<?> first = Async.spawn(limiter::acquire);
    Task<?> second = Async.spawn(limiter::acquire);
    EventLoop.current().callLater(Duration.ofMillis(300), second::cancel);
    EventLoop.current().callLater(SECOND, first::cancel);
    serve(limiter, "a", "b");
    assertEquals(List.of("a at 1000", "b at 2000"), served);
  }

  @Test
  void refusesABucketThatCouldHoldOrGainNothing() {
    assertThrows(IllegalArgumentException.class, () -> new RateLimiter(0, SECOND));
    assertThrows(IllegalArgumentException.class, () -> new RateLimiter(1, Duration.ZERO));
  }

  private void serve(RateLimiter limiter, String... clients) {
    TaskGroup.run(
        group -> {
          for (String client : clients) {
            group.spawn(
                () -> {
                  limiter.acquire();
                  served.add(client + " at " + EventLoop.current().time() / 1_000_000);
                });
          }
        });
  }
}

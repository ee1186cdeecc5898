package io.dueloop.stress;

import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;

import io.dueloop.EventLoop;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs some work once, as a task. Two times in three, a time-out or another thread may cut it
 * short. Otherwise it has to finish.
 *
 * @param what the name under which the outcomes are counted
 */
record Impatience(EventLoop loop, String what, Action<?> work, Tally tally)
    implements Action<Exception> {
  private static final Duration STUCK = ofSeconds(60);

  /** From 4 µs to 17 ms, with each order of magnitude as likely as another. */
  static Duration moment() {
    return ofNanos(1L << ThreadLocalRandom.current().nextInt(12, 25));
  }

  @Override
  public void run() throws InterruptedException, ExecutionException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    boolean mustFinish = random.nextInt(3) == 0;
    Duration limit = mustFinish ? STUCK : ofNanos(1L << random.nextInt(12, 30));
    CompletableFuture<Boolean> finished =
        Async.submit(loop, () -> Async.timeoutOrElse(limit, this::finish, () -> false));
    if (!mustFinish && random.nextBoolean()) {
      LockSupport.parkNanos(1L << random.nextInt(12, 26));
      finished.cancel(true);
    }
    if (finished.isCancelled()) {
      tally.count(what + ", cancelled", 1);
    } else if (finished.get()) {
      tally.count(what + ", finished", 1);
    } else {
      tally.check(!mustFinish, "one of the " + what + " is stuck");
      tally.count(what + ", timed out", 1);
    }
  }

  private boolean finish() throws Exception {
    work.run();
    return true;
  }
}

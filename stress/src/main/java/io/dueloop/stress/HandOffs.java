package io.dueloop.stress;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dueloop.EventLoop;
import io.dueloop.task.Action;
import java.util.Arrays;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * One batch of callbacks from another thread, in each way there is, with some cancelled at once.
 */
record HandOffs(EventLoop loop, Tally tally) implements Action<Exception> {
  private static final int BATCH = 2000;

  @Override
  public void run() throws Exception {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    ScheduledExecutorService view = loop.asScheduledExecutor();
    int[] runs = new int[BATCH];
    int[] expected = new int[BATCH];
    for (int i = 0; i < BATCH; i++) {
      int index = i;
      Runnable callback = () -> runs[index]++;
      expected[i] = 1;
      switch (random.nextInt(4)) {
        case 0 -> loop.execute(callback);
        case 1 -> loop.callSoonThreadsafe(callback);
        case 2 -> expected[i] = loop.callSoonThreadsafe(callback).cancel() ? 0 : 1;
        default -> view.schedule(callback, random.nextInt(20), MILLISECONDS);
      }
    }
    view.submit(() -> {});
    view.shutdown();
    tally.check(view.awaitTermination(60, SECONDS), "the hand-offs did not end");
    tally.check(Arrays.equals(runs, expected), "a callback did not run exactly once");
    tally.count("callbacks from other threads ran once", IntStream.of(runs).sum());
  }
}

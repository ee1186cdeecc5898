package io.dueloop.stress;

import io.dueloop.sync.AsyncQueue;
import io.dueloop.sync.Select;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One batch of items that selects put into two small queues and take out again, while time-outs and
 * cancellations strike them. However it ends, each item that was put must come out once.
 */
final class Selects {
  private static final int ITEMS = 400;
  private static final int TASKS_ON_EACH_SIDE = 3;
  private static final int NOTHING = -1;

  private final AsyncQueue<Integer> narrow = new AsyncQueue<>(1);
  private final AsyncQueue<Integer> sorted = AsyncQueue.priority(Comparator.reverseOrder(), 4);
  private final int[] timesPut = new int[ITEMS];
  private final int[] timesTaken = new int[ITEMS];
  private final Awaitable<?> never;
  private final Tally tally;
  private int nextItem;

  /** {@code never} outlives all batches, so the heap grows if a select leaves anything on it. */
  Selects(Awaitable<?> never, Tally tally) {
    this.never = never;
    this.tally = tally;
  }

  void run() {
    try {
      TaskGroup.run(
          group -> {
            for (int i = 0; i < TASKS_ON_EACH_SIDE; i++) {
              group.spawn(this::produce);
              group.spawn(() -> keepReplacingAConsumer(group));
            }
          });
    } finally {
      for (AsyncQueue<Integer> queue : List.of(narrow, sorted)) {
        queue.shutdownNow().forEach(item -> timesTaken[item]++);
      }
      tally.check(Arrays.equals(timesPut, timesTaken), "a select lost or repeated an item");
      tally.count("items passed through selects once", IntStream.of(timesPut).sum());
    }
  }

  private void produce() {
    while (nextItem < ITEMS) {
      int item = nextItem++;
      Select<Integer> put =
          newSelect().onPut(narrow, item, () -> item).onPut(sorted, item, () -> item);
      awaitBranch(put);
      timesPut[item]++;
    }
  }

  private void keepReplacingAConsumer(TaskGroup group) {
    while (IntStream.of(timesTaken).sum() < ITEMS) {
      Task<?> consumer = group.spawn(this::consume);
      Async.sleep(Impatience.moment());
      consumer.cancel();
    }
  }

  private void consume() {
    Select<Integer> take = newSelect().onTake(narrow, item -> item).onTake(sorted, item -> item);
    while (true) {
      int item = awaitBranch(take);
      timesTaken[item]++;
    }
  }

  private Select<Integer> newSelect() {
    return new Select<Integer>()
        .onDone(never, done -> NOTHING)
        .onTimeout(Impatience.moment(), () -> NOTHING);
  }

  /** Tries until a queue's branch happens, under a second time-out around the select's own. */
  private static int awaitBranch(Select<Integer> select) {
    int item;
    do {
      item = Async.timeoutOrElse(Impatience.moment(), select::await, () -> NOTHING);
    } while (item == NOTHING);
    return item;
  }
}

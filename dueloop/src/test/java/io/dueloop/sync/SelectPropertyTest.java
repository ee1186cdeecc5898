package io.dueloop.sync;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** Selects, plain takers and putters, time-outs and cancellations meet at random. */
@OnEachKind
class SelectPropertyTest extends LoopFixture {
  SelectPropertyTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void everyItemIsTakenOnceOrStillQueuedAndNobodyWaitsForWhatIsThere() {
    int taken = 0;
    for (int seed = 0; seed < Integer.getInteger("seeds", 200); seed++) {
      taken += new Scenario(seed).run();
    }
    assertThat(taken).isGreaterThan(1_000);
  }

  private record Bounded(AsyncQueue<Integer> queue, int capacity) {
    boolean hasItem() {
      return !queue.isEmpty();
    }

    boolean hasRoom() {
      return queue.size() < capacity;
    }
  }

  private final class Scenario {
    private final int seed;
    private final Random random;
    private final List<Bounded> queues = new ArrayList<>();
    private final List<Task<?>> tasks = new ArrayList<>();
    private final List<Integer> put = new ArrayList<>();
    private final List<Integer> taken = new ArrayList<>();

    /** For each call in progress, the conditions under which it could go on. */
    private final List<List<BooleanSupplier>> waits = new ArrayList<>();

    private int items;

    Scenario(int seed) {
      this.seed = seed;
      random = new Random(new SplittableRandom(seed).nextLong());
    }

    /** Returns how many items were taken. */
    int run() {
      for (int i = random.nextInt(1, 4); i > 0; i--) {
        queues.add(newQueue(random.nextInt(1, 4)));
      }
      for (int i = random.nextInt(3, 14); i > 0; i--) {
        tasks.add(Async.spawn(loop, this::work));
      }
      for (int i = random.nextInt(16); i > 0; i--) {
        loop.callLater(delay(), this::interfere);
      }
      // Between two milliseconds nothing is ready, so no wake-up is on its way.
      for (int millis = 0; millis < 12; millis++) {
        loop.callLater(ofMillis(millis).plusNanos(500_000), this::checkWaits);
      }
      loop.runUntilIdle();
      checkWaits();
      tasks.forEach(Task::cancel);
      loop.runUntilIdle();
      assertThat(tasks).as("seed %d", seed).allMatch(Task::isDone);
      List<Integer> found = new ArrayList<>(taken);
      queues.forEach(each -> found.addAll(each.queue().shutdownNow()));
      assertThat(found)
          .as("seed %d", seed)
          .doesNotHaveDuplicates()
          .containsExactlyInAnyOrderElementsOf(put);
      return taken.size();
    }

    private Bounded newQueue(int capacity) {
      return new Bounded(
          switch (random.nextInt(3)) {
            case 0 -> AsyncQueue.lifo(capacity);
            case 1 -> AsyncQueue.priority(Comparator.comparing(item -> item % 3), capacity);
            default -> new AsyncQueue<>(capacity);
          },
          capacity);
    }

    private void checkWaits() {
      assertThat(waits)
          .as("seed %d", seed)
          .noneMatch(wait -> wait.stream().anyMatch(BooleanSupplier::getAsBoolean));
    }

    private <T> T any(List<T> options) {
      return options.get(random.nextInt(options.size()));
    }

    private Duration delay() {
      return ofMillis(random.nextInt(4));
    }

    private void interfere() {
      for (int i = random.nextInt(1, 4); i > 0; i--) {
        switch (random.nextInt(6)) {
          case 0 -> any(tasks).cancel();
          case 1 -> loop.callSoon(this::interfere);
          case 2, 3 -> Optional.ofNullable(any(queues).queue().poll()).ifPresent(taken::add);
          default -> {
            if (any(queues).queue().offer(++items)) {
              put.add(items);
            }
          }
        }
      }
    }

    private void work() {
      for (int i = random.nextInt(1, 8); i > 0; i--) {
        switch (random.nextInt(6)) {
          case 0 -> Async.sleep(delay());
          case 1, 2 -> Async.timeoutOrElse(delay(), this::call, () -> {});
          default -> call();
        }
      }
    }

    private void call() {
      List<BooleanSupplier> wait = new ArrayList<>();
      waits.add(wait);
      try {
        Bounded target = any(queues);
        switch (random.nextInt(4)) {
          case 0 -> {
            wait.add(target::hasItem);
            taken.add(target.queue().take());
          }
          case 1 -> {
            int item = ++items;
            wait.add(target::hasRoom);
            target.queue().put(item);
            put.add(item);
          }
          default -> select(wait);
        }
      } finally {
        wait.clear();
      }
    }

    private void select(List<BooleanSupplier> wait) {
      Select<Boolean> select = new Select<>();
      for (int i = random.nextInt(1, 5); i > 0; i--) {
        Bounded target = any(queues);
        switch (random.nextInt(8)) {
          case 0 -> select.onTimeout(delay(), () -> false);
          case 1 -> {
            Task<?> part = any(tasks);
            wait.add(part::isDone);
            select.onDone(part, done -> false);
          }
          case 2, 3, 4 -> {
            wait.add(target::hasItem);
            select.onTake(target.queue(), taken::add);
          }
          default -> {
            int item = ++items;
            wait.add(target::hasRoom);
            select.onPut(target.queue(), item, () -> put.add(item));
          }
        }
      }
      select.await();
    }
  }
}

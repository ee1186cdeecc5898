package io.dueloop.task;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.testing.OnEachKind;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Random graphs of tasks, gathers, groups, shields and time-outs, cancelled or closed at random.
 */
@OnEachKind
class TaskGraphPropertyTest {
  private final TaskThreads threads;

  TaskGraphPropertyTest(TaskThreads threads) {
    this.threads = threads;
  }

  @Test
  void everyTaskEndsEveryFinallyRunsOnceAndEveryFailureIsSeenOrReportedOnce() {
    for (int seed = 0; seed < (threads == TaskThreads.PLATFORM ? 150 : 600); seed++) {
      new Graph(seed).play();
    }
  }

  /** One failure, which is thrown once and never reused. */
  private static final class Planted extends Exception {
    private static final long serialVersionUID = 1;
  }

  private final class Graph {
    private final int seed;
    private final Random random;
    private final EventLoop loop;
    private final List<Task<?>> tasks = new ArrayList<>();
    private final List<Throwable> planted = new ArrayList<>();
    private final List<Throwable> caught = new ArrayList<>();
    private final List<Throwable> reported = new ArrayList<>();
    private final List<List<Object>> reports = new ArrayList<>();
    private final boolean hasCycles;
    private int blocksOpen;

    Graph(int seed) {
      this.seed = seed;
      hasCycles = seed % 4 == 0;
      random = new Random(new SplittableRandom(seed).nextLong());
      loop =
          EventLoop.builder()
              .clock(new VirtualClock())
              .taskThreads(threads)
              .exceptionHandler(this::hear)
              .build();
    }

    /** An exception that several tasks have died of is a failure of each, and names each. */
    private void hear(LoopFailure failure) {
      reported.add(failure.error());
      reports.add(List.of(failure.message(), failure.error()));
    }

    void play() {
      for (int i = 0; i < 4; i++) {
        tasks.add(Async.spawn(loop, this::body));
      }
      for (int round = random.nextInt(4); round >= 0; round--) {
        for (int step = random.nextInt(8); step > 0; step--) {
          loop.runOnce();
        }
        if (random.nextBoolean()) {
          loop.runFor(ofMillis(random.nextInt(8)));
        }
        anyTask().cancel();
      }
      loop.close(random.nextInt(3) == 0 ? Duration.ZERO : ofHours(1));
      check();
    }

    private void check() {
      assertThat(tasks).as("seed %d", seed).allMatch(Task::isDone);
      assertThat(blocksOpen).as("seed %d", seed).isZero();
      Set<Throwable> heard = new HashSet<>();
      Deque<Throwable> left = new ArrayDeque<>(caught);
      left.addAll(reported);
      while (!left.isEmpty()) {
        Throwable error = left.remove();
        if (heard.add(error)) {
          left.addAll(List.of(error.getSuppressed()));
          Stream.ofNullable(error.getCause()).forEach(left::add);
        }
      }
      assertThat(planted).as("seed %d", seed).allMatch(heard::contains);
      assertThat(reports).as("seed %d", seed).doesNotHaveDuplicates();
      assertThat(reported)
          .as("seed %d", seed)
          .noneMatch(error -> error instanceof RuntimeException && !isExpected(error));
    }

    private boolean isExpected(Throwable error) {
      return error instanceof TaskGroupException
          || String.valueOf(error.getMessage()).contains("cycle");
    }

    private Task<?> anyTask() {
      return tasks.get(random.nextInt(tasks.size()));
    }

    /** Awaiting only younger tasks gives chains and diamonds, and no cycle. */
    private Awaitable<?> part() {
      Task<?> task = anyTask();
      long older = TaskState.current().id - task.state.id;
      if (older == 0 || (older > 0 && !hasCycles) || random.nextInt(3) == 0) {
        task = Async.spawn(this::body);
        tasks.add(task);
      }
      return random.nextInt(5) == 0 ? task.shield() : task;
    }

    private Planted plant() {
      Planted failure = new Planted();
      planted.add(failure);
      return failure;
    }

    private void body() throws Exception {
      for (int steps = 1 + random.nextInt(3); steps > 0; steps--) {
        blocksOpen++;
        try {
          step();
        } finally {
          blocksOpen--;
        }
      }
    }

    private void step() throws Exception {
      Duration time = ofMillis(random.nextInt(6));
      switch (tasks.size() > 25 || blocksOpen > 60 ? 0 : random.nextInt(13)) {
        case 1 -> part().await();
        case 2 -> Async.gather(List.of(part(), part(), part()));
        case 3 -> Async.waitUntil(ReturnWhen.FIRST_COMPLETED, List.of(part(), part()));
        case 4 -> Async.timeout(time, this::step);
        case 5 -> Async.timeoutOrElse(time, this::step, () -> {});
        case 6 ->
            TaskGroup.run(
                group -> {
                  tasks.add(group.spawn(this::body));
                  tasks.add(
                      group.spawn(
                          random.nextInt(4) == 0 ? group::cancel : (Action<Exception>) this::body));
                  step();
                });
        case 7 -> throw plant();
        case 8 -> {
          try (AutoCloseable resource =
              () -> {
                throw plant();
              }) {
            step();
          }
        }
        case 9 -> {
          try (AutoCloseable resource = () -> Async.uncancellable(() -> Async.sleep(time))) {
            step();
          }
        }
        case 10 -> {
          try {
            step();
          } catch (Planted | TimeoutException | TaskGroupException failure) {
            caught.add(failure);
          }
        }
        default -> Async.sleep(time);
      }
    }
  }
}

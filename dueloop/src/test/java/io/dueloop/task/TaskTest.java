package io.dueloop.task;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.sync.AsyncLock;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@OnEachKind
class TaskTest extends LoopFixture {
  TaskTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void aTaskIsInTheLoopAndKnowsItself() throws Exception {
    inTask(
        () -> {
          Async.yieldNow();
          assertThat(loop.inLoop()).isTrue();
          assertThat(EventLoop.current().taskThreads()).isEqualTo(threads);
          assertThat(Task.current().name()).isEqualTo("main");
        });
  }

  @Test
  void aSuspendingCallOutsideATaskThrowsEvenIfItNeedNotWait() {
    Promise<String> done = new Promise<>(loop);
    done.complete("value");
    assertThatThrownBy(done::await).hasMessageContaining("only inside a task");
    assertThatThrownBy(new AsyncLock()::acquire).hasMessageContaining("only inside a task");
    loop.callSoon(Async::yieldNow);
    loop.runUntilIdle();
    assertThat(takeFailures().get(0).error()).hasMessageContaining("a callback is not one");
  }

  @Test
  void anExceptionKeepsItsStackAndInDebugModeShowsTheSpawn() throws Exception {
    loop.setDebug(true);
    inTask(
        () -> {
          Throwable error = catchThrowable(Async.spawn("child", TaskTest::explode)::await);
          assertThat(error).isInstanceOf(IOException.class);
          assertThat(error.getStackTrace()[0].getMethodName()).isEqualTo("explode");
          assertThat(error.getSuppressed()[0]).hasMessage("task 'child' was spawned here");
          assertThat(error.getSuppressed()[0].getStackTrace()[0].getFileName())
              .isEqualTo("TaskTest.java");
        });
  }

  private static void explode() throws IOException {
    throw new IOException("boom");
  }

  @Test
  void aFailureThatNobodyAwaitedIsReportedOnceAtClose() {
    Task<?> kept = Async.spawn(loop, "careless", TaskTest::explode);
    loop.runUntilIdle();
    loop.close();
    loop.close();
    assertThat(takeFailures())
        .singleElement()
        .matches(failure -> failure.message().contains("'careless'"));
    assertThat(kept.exceptionNow()).hasMessage("boom");
  }

  @Test
  void aTaskThatNobodyKnowsIsKeptAndUnwoundByClose() {
    Async.spawn(
        loop,
        "lost",
        () -> {
          try {
            new Promise<>(loop).await();
          } finally {
            Async.sleep(ofSeconds(1));
            note("cleaned");
          }
        });
    loop.runUntilIdle();
    System.gc();
    assertThat(TaskDump.of(loop).toString())
        .contains("task 'lost' waits for a promise", "TaskTest.java");
    assertThat(loop.close(ofSeconds(5))).isTrue();
    assertThat(log).containsExactly("cleaned@1000");
  }

  @Test
  void afterTheGraceEveryAwaitThrowsAndTheSurvivorIsReported() {
    Task<?> task =
        Async.spawn(
            loop,
            "stubborn",
            () -> {
              for (int i = 0; i < 3; i++) {
                note(catchThrowable(() -> Async.sleep(ofHours(1))).getClass().getSimpleName());
              }
            });
    loop.runOnce();
    assertThat(loop.close(ofSeconds(2))).isFalse();
    assertThat(task.isDone()).isTrue();
    assertThat(log)
        .containsExactly("CancelledError@0", "CancelledError@2000", "CancelledError@2000");
    assertThat(takeFailures())
        .singleElement()
        .matches(failure -> failure.message().contains("'stubborn'"));
  }

  @Test
  void runForWakesASleeperAtEachSecondHoweverItIsCut() {
    for (int calls : List.of(1, 3)) {
      Async.spawn(
          loop,
          () -> {
            for (int i = 0; i < 3; i++) {
              Async.sleep(ofSeconds(1));
              note("woke");
            }
          });
      for (int i = 0; i < calls; i++) {
        loop.runFor(ofSeconds(3 / calls));
      }
      note("returned");
    }
    assertThat(log)
        .containsExactly(
            "woke@1000",
            "woke@2000",
            "woke@3000",
            "returned@3000",
            "woke@4000",
            "woke@5000",
            "woke@6000",
            "returned@6000");
  }

  @Test
  void aSeededScenarioGivesTheSameTraceOnEveryFreshLoop() {
    List<String> first = trace(false);
    assertThat(first)
        .hasSizeGreaterThan(100)
        .contains("late", "boom")
        .isEqualTo(trace(true))
        .isEqualTo(trace(false));
  }

  private List<String> trace(boolean collect) {
    List<String> events = new ArrayList<>();
    EventLoop fresh =
        EventLoop.builder()
            .clock(new VirtualClock())
            .taskThreads(threads)
            .exceptionHandler(failure -> events.add(failure.error().getMessage()))
            .build();
    Random random = new Random(7);
    AsyncLock lock = new AsyncLock();
    for (int i = 0; i < 10; i++) {
      Async.spawn(
          fresh,
          () -> {
            for (int step = 0; step < 10; step++) {
              switch (random.nextInt(5)) {
                case 0 -> lock.withLock(() -> Async.sleep(ofMillis(1)));
                case 1 ->
                    Async.timeoutOrElse(
                        ofMillis(2),
                        () -> lock.withLock(Async::yieldNow),
                        () -> {
                          events.add("late");
                        });
                case 2 -> TaskGroup.run(group -> group.spawn(Async::yieldNow));
                case 3 -> Async.spawn(TaskTest::explode);
                default -> Async.sleep(ofMillis(random.nextInt(3)));
              }
              if (collect && events.size() % 40 == 0) {
                System.gc();
              }
              events.add(Task.current().name() + "@" + fresh.time());
            }
          });
    }
    fresh.runUntilIdle();
    fresh.close();
    return events;
  }

  @Test
  void asCompletedGivesThePartsAsTheyEnd() throws Exception {
    inTask(
        () -> {
          List<Task<Integer>> tasks =
              Stream.of(3, 1, 2)
                  .map(
                      n ->
                          Async.spawn(
                              () -> {
                                Async.sleep(ofSeconds(n));
                                return n;
                              }))
                  .toList();
          for (Task<Integer> task : Async.asCompleted(tasks)) {
            note(task.resultNow());
          }
          note(Async.gather(tasks));
        });
    assertThat(log).containsExactly("1@1000", "2@2000", "3@3000", "[3, 1, 2]@3000");
  }

  @Test
  void theJumpLimitNamesAnEndlessSleeper() {
    clock.maxJumps(10);
    Async.spawn(
        loop,
        "poller",
        () -> {
          while (!loop.isClosed()) {
            Async.sleep(ofSeconds(1));
          }
        });
    assertThatThrownBy(loop::runUntilIdle)
        .hasMessageContaining("10 jumps")
        .hasMessageContaining("'poller'");
  }

  @Test
  void tasksThatOnlyYieldStarveNeitherTimersNorAStop() {
    EventLoop real = realLoop();
    for (int i = 0; i < 2; i++) {
      Async.spawn(
          real,
          () -> {
            while (!real.isClosed()) {
              Async.yieldNow();
            }
          });
    }
    real.callLater(ofMillis(10), real::stop);
    real.runForever();
    long iterations = real.stats().iterations();
    real.runOnce();
    assertThat(real.stats().iterations()).isEqualTo(iterations + 1);
  }
}

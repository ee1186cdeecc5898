package io.dueloop.task;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@OnEachKind
class AsyncRaceTest extends LoopFixture {
  private final Promise<Object> never = new Promise<>(loop);
  private final List<Object> late = new ArrayList<>();

  AsyncRaceTest(TaskThreads threads) {
    super(threads);
  }

  private static Body<Object, Exception> after(int millis, Body<Object, Exception> then) {
    return () -> {
      Async.sleep(ofMillis(millis));
      return then.call();
    };
  }

  private static Body<Object, Exception> failing(Exception failure) {
    return () -> {
      throw failure;
    };
  }

  private Body<Object, Exception> cleaningUp(Action<Exception> cleanUp) {
    return () -> {
      try {
        return never.shield().await();
      } finally {
        cleanUp.run();
      }
    };
  }

  @Test
  void theFirstSuccessIsReturnedOnceTheOthersHaveEnded() throws Exception {
    inTask(
        () -> {
          note(
              Async.<Object>race(
                  List.of(
                      failing(new IOException()),
                      cleaningUp(() -> Async.sleep(ofMillis(2))),
                      after(9, () -> "slow"),
                      after(5, () -> "fast"))));
          assertThat(Task.current().cancelling()).isZero();
        });
    assertThat(log).containsExactly("fast@7");
  }

  @Test
  void ifAllFailTheFailuresArriveInTheirOrder() throws Exception {
    IOException first = new IOException("first");
    IOException last = new IOException("last");
    never.cancel();
    inTask(
        () -> {
          List<Body<Object, Exception>> runners =
              List.of(after(2, failing(last)), after(1, never::await), failing(first));
          assertThatThrownBy(() -> Async.race(runners))
              .isInstanceOfSatisfying(
                  TaskGroupException.class,
                  all -> {
                    assertThat(all).hasMessageStartingWith("3 failures in a race that nobody won");
                    assertThat(all.failures()).hasSize(3).startsWith(first).endsWith(last);
                    assertThat(all.failures().get(1)).isInstanceOf(CancelledError.class);
                  });
        });
  }

  @Test
  void ofResultsInTheSameIterationOneIsReturnedAndTheRestGoToTheConsumer() throws Exception {
    inTask(
        () -> {
          note(Async.<Object>race(List.of(after(1, () -> "a"), after(1, () -> "b")), late::add));
          Body<Object, Exception> atOnce = () -> "c";
          note(Async.race(Collections.nCopies(200, atOnce), late::add));
        });
    assertThat(log).containsExactly("a@1", "c@1");
    assertThat(late).hasSize(200).startsWith("b", "c");
  }

  @Test
  void everyResultIsReturnedOrConsumedInWhicheverIterationTheRaceIsCancelled() throws Exception {
    List<Object> made = new ArrayList<>();
    List<Object> returned = new ArrayList<>();
    Body<Object, Exception> making =
        () -> {
          Async.uncancellable(Async::yieldNow);
          made.add(made.size());
          return made.size() - 1;
        };
    Body<Object, Exception> slower =
        () -> {
          Async.uncancellable(
              () -> {
                for (int i = 0; i < 3; i++) {
                  Async.yieldNow();
                }
              });
          return making.call();
        };
    inTask(
        () -> {
          for (int iterations = 0; iterations < 15; iterations++) {
            Task<?> racing =
                Async.spawn(
                    () -> returned.add(Async.race(List.of(making, making, slower), late::add)));
            for (int i = 0; i < iterations; i++) {
              Async.yieldNow();
            }
            boolean cancelled = racing.cancel();
            Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(racing));
            assertThat(racing.isCancelled()).isEqualTo(cancelled);
          }
        });
    assertThat(returned).hasSizeBetween(1, made.size() / 3 - 1);
    late.addAll(returned);
    assertThat(late).containsExactlyInAnyOrderElementsOf(made);
  }

  @Test
  void theWinnerIsConsumedEvenIfALoserOutlastsTheGraceOfAClosingLoop() {
    Body<Object, Exception> lingering = cleaningUp(() -> never.shield().await());
    Task<Object> racing =
        Async.spawn(loop, () -> Async.<Object>race(List.of(lingering, () -> "won"), late::add));
    loop.runUntilIdle();
    loop.close();
    assertThat(racing.isCancelled()).isTrue();
    assertThat(late).containsExactly("won");
    assertThat(takeFailures()).hasSize(2).allMatch(report -> report.message().contains("grace"));
  }

  @Test
  void errorsFailedCleanUpAndAFailingConsumerAreReportedAndCostNoResult() throws Exception {
    AssertionError bug = new AssertionError("runner");
    IOException cleanUp = new IOException("clean-up");
    AssertionError consumer = new AssertionError("consumer");
    List<Body<Object, Exception>> runners =
        List.of(
            () -> {
              throw bug;
            },
            cleaningUp(() -> failing(cleanUp).call()),
            () -> "a",
            () -> "b",
            () -> "c");
    inTask(
        () -> {
          note(
              Async.race(
                  runners,
                  result -> {
                    late.add(result);
                    throw consumer;
                  }));
          Async.yieldNow();
        });
    assertThat(log).containsExactly("a@0");
    assertThat(late).containsExactly("b", "c");
    assertThat(takeFailures())
        .map(LoopFailure::error)
        .containsExactly(cleanUp, consumer, consumer, bug);
  }

  @Test
  void badCallsAreRefusedBeforeAnyRunnerStarts() throws Exception {
    Body<Object, Exception> runner = () -> late.add("ran");
    assertThatThrownBy(() -> Async.race(List.of(runner))).hasMessageContaining("inside a task");
    inTask(
        () -> {
          assertThatThrownBy(() -> Async.race(List.of())).hasMessageContaining("runners is empty");
          assertThatThrownBy(() -> Async.race(Arrays.asList(runner, null)))
              .hasMessageContaining("runner is null");
          Async.yieldNow();
        });
    assertThat(late).isEmpty();
  }

  private Object raceBesideNever() throws Exception {
    return Async.<Object>race(List.of(() -> never.shield().await(), Object::new));
  }

  @Test
  void racesLeaveNothingOnAPromiseThatNeverEnds() throws Exception {
    List<Reference<Object>> results = new ArrayList<>();
    inTask(
        () -> {
          for (int i = 0; i < 500; i++) {
            results.add(new WeakReference<>(raceBesideNever()));
          }
        });
    results.forEach(Threads::assertCollected);
    assertThat(never.state.firstListener()).isNull();
  }

  @Test
  @Tag("slow")
  void aMillionRacesKeepTheHeapFlat() throws Exception {
    assumeTrue(loop.taskThreads() == TaskThreads.CARRIED, "The other kinds would take minutes.");
    inTask(
        () -> {
          long before = usedHeap();
          for (int i = 0; i < 1_000_000; i++) {
            raceBesideNever();
          }
          assertThat(usedHeap() - before).isLessThan(8_000_000);
        });
  }

  private static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}

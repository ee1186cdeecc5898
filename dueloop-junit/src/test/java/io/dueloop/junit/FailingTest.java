package io.dueloop.junit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;
import org.opentest4j.TestAbortedException;

/** Runs tests that have to fail, and reads what they say. */
class FailingTest {
  private static Throwable failureOf(String name) {
    Method method =
        Arrays.stream(Cases.class.getDeclaredMethods())
            .filter(m -> m.getName().equals(name))
            .findAny()
            .orElseThrow();
    Event end =
        EngineTestKit.engine("junit-jupiter")
            .configurationParameter(
                "junit.jupiter.conditions.deactivate", "org.junit.*DisabledCondition")
            .selectors(selectMethod(Cases.class, method))
            .execute()
            .testEvents()
            .finished()
            .list()
            .get(0);
    return end.getRequiredPayload(TestExecutionResult.class)
        .getThrowable()
        .orElseThrow(() -> new AssertionError(name + " passed"));
  }

  @Test
  void itsOwnExceptionArrivesUnwrappedAndAlone() {
    assertThat(failureOf("throwsWithATaskRunning"))
        .isInstanceOf(IOException.class)
        .hasNoSuppressedExceptions();
  }

  @Test
  void aConfigurationThatCannotBeInstantiated() {
    assertThat(failureOf("isBadlyConfigured"))
        .hasMessageContainingAll("NeedsAName", "constructor has no parameters");
  }

  record NeedsAName(String name) implements Consumer<EventLoop.Builder> {
    @Override
    public void accept(EventLoop.Builder loop) {
      loop.name(name);
    }
  }

  @Test
  void aFailedAssumptionAborts() {
    assertThat(failureOf("assumes")).isInstanceOf(TestAbortedException.class);
  }

  @Test
  void anExceptionInACallback() {
    assertThat(failureOf("callbackThrows"))
        .hasCauseInstanceOf(ArithmeticException.class)
        .hasMessageContainingAll(
            "Uncaught exception", "scheduled at", "Cases.callbackThrows(FailingTest.java:");
  }

  @Test
  void aFloodOfExceptionsIsCounted() {
    Throwable failure = failureOf("tickerThrows");
    assertThat(failure).hasMessageContaining("and 90 more");
    assertThat(failure.getSuppressed()).hasSize(9);
  }

  @Test
  void aFailureThatNobodyAwaited() {
    assertThat(failureOf("ignoresAFailure"))
        .hasCauseInstanceOf(IOException.class)
        .hasMessageContaining("task 'worker'");
  }

  @Test
  void aTaskLeftRunning() {
    assertThat(failureOf("leaks"))
        .hasMessageContainingAll(
            "left a task running", "task 'poller' waits for a sleep", "spawned at", "Cases.leaks(");
  }

  @Test
  void manyTasksLeftByASteppingTest() {
    assertThat(failureOf("leaksMany"))
        .hasMessageContainingAll("left a task running", "and 10 more");
  }

  @Test
  @Tag("slow")
  void aTaskLeftYieldingForEver() {
    assertThat(failureOf("leaksASpinner"))
        .hasMessageContaining("task 'spinner' waits for its turn");
  }

  @Test
  void aDeadlockSaysWhoWaitsForWhatAndWhere() {
    Throwable failure = failureOf("deadlocks");
    assertThat(failure)
        .hasMessageStartingWith("Deadlock")
        .hasMessageContainingAll(
            "task 'deadlocks' waits for task 'reader'",
            "task 'reader' waits for a promise",
            "Cases.deadlocks(FailingTest.java:")
        .hasMessageNotContaining("org.junit")
        .hasNoSuppressedExceptions();
  }

  @Test
  void aDeadlockKeepsTheFailureBehindIt() {
    Throwable failure = failureOf("producerDies");
    assertThat(failure).hasMessageStartingWith("Deadlock");
    assertThat(failure.getSuppressed()[0]).hasCauseInstanceOf(IOException.class);
  }

  @Test
  void anEndlessTickerFailsAtTheDefaultBound() {
    assertThat(failureOf("idlesWithATicker")).hasMessageContainingAll("1000000 jumps", "Heartbeat");
  }

  @Test
  void anEndlessSleeperFailsAtTheGivenBound() {
    assertThat(failureOf("awaitsAnEndlessTask"))
        .hasMessageContainingAll(
            "20 jumps", "the sleep of task 'retry'", "maxJumps", "waits for task 'retry'");
  }

  @Test
  void aNegativeBound() {
    assertThat(failureOf("hasANegativeBound"))
        .hasMessageContaining("maxJumps = -1")
        .hasNoSuppressedExceptions();
  }

  @Test
  void aRepeatedTestNeedsItOnTheClass() {
    assertThat(failureOf("isRepeated")).hasMessageContaining("put it on the class");
  }

  @Test
  void aSteppingTestThatAwaitsIsToldWhyItCannot() {
    assertThat(failureOf("stepsAndSleeps")).hasMessageContaining("unless it takes the EventLoop");
  }

  @Test
  void aCancelledTest() {
    assertThat(failureOf("cancelsItself")).hasMessageContaining("own task was cancelled");
  }

  @Test
  void aRealTimeOutListsTheTasks() {
    Throwable failure = failureOf("hangs");
    assertThat(failure).isInstanceOf(TimeoutException.class);
    assertThat(failure.getSuppressed()[0]).hasMessageContaining("task 'hangs' waits for");
  }

  static final class Heartbeat implements Runnable {
    @Override
    public void run() {}
  }

  @Disabled("These fail on purpose, and FailingTest runs them")
  static class Cases {
    @LoopTest(configure = NeedsAName.class)
    void isBadlyConfigured() {}

    private static void divide() {
      throw new ArithmeticException();
    }

    private static void read() throws IOException {
      throw new IOException("broken");
    }

    private static String waitForEver() throws Exception {
      return new Promise<String>(EventLoop.current()).await();
    }

    @LoopTest
    void throwsWithATaskRunning() throws IOException {
      Async.spawn(Cases::waitForEver);
      read();
    }

    @LoopTest
    @RepeatedTest(2)
    void isRepeated() {}

    @LoopTest
    void stepsAndSleeps(EventLoop loop) {
      Async.sleep(ofSeconds(1));
    }

    @LoopTest
    void assumes() {
      Async.spawn(Cases::waitForEver);
      assumeTrue(false);
    }

    @LoopTest
    void callbackThrows() {
      EventLoop.current().callSoon(Cases::divide);
    }

    @LoopTest
    void tickerThrows(EventLoop loop) {
      loop.callEvery(ofSeconds(1), Cases::divide);
      loop.runFor(ofSeconds(100));
    }

    @LoopTest
    void ignoresAFailure() {
      Async.spawn("worker", () -> read());
    }

    @LoopTest
    void leaks() {
      Async.spawn("poller", () -> Async.sleep(ofHours(1)));
    }

    @LoopTest
    void leaksMany(EventLoop loop) {
      for (int i = 0; i < 60; i++) {
        Async.spawn(loop, Cases::waitForEver);
      }
    }

    @LoopTest
    void leaksASpinner() {
      Async.spawn(
          "spinner",
          () -> {
            while (Task.current().cancelling() == 0) {
              Async.yieldNow();
            }
          });
    }

    @LoopTest
    void deadlocks() throws Exception {
      Async.spawn("reader", Cases::waitForEver).await();
    }

    @LoopTest
    void producerDies() throws Exception {
      Async.spawn("producer", () -> read());
      waitForEver();
    }

    @LoopTest
    void idlesWithATicker(EventLoop loop) {
      loop.callEvery(ofSeconds(1), new Heartbeat());
      loop.runUntilIdle();
    }

    @LoopTest(maxJumps = 20)
    void awaitsAnEndlessTask() throws Exception {
      Async.spawn(
              "retry",
              () -> {
                while (Task.current().cancelling() == 0) {
                  Async.sleep(ofSeconds(1));
                }
              })
          .await();
    }

    @LoopTest(maxJumps = -1)
    void hasANegativeBound() {}

    @LoopTest
    void cancelsItself() {
      Task.current().cancel();
    }

    @LoopTest
    @Timeout(1)
    void hangs() throws Exception {
      Async.await(new CompletableFuture<String>());
    }
  }
}

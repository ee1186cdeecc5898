package io.dueloop.junit;

import static java.time.Duration.ofHours;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;
import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;

/** JUnit's own features work on a loop as they do elsewhere. */
@Timeout(value = 60, threadMode = SEPARATE_THREAD)
class ContractTest {
  private static final List<String> log = new CopyOnWriteArrayList<>();
  private static volatile CompletableFuture<String> release = new CompletableFuture<>();

  @BeforeEach
  void reset() {
    log.clear();
    release = new CompletableFuture<>();
  }

  @AfterEach
  void releaseWhatWasLeftBehind() {
    release.complete("released");
  }

  /** The failures of the class's tests and containers, by name. */
  private static Map<String, Throwable> failuresOf(Class<?> cases, String... threadMode) {
    EngineTestKit.Builder kit =
        EngineTestKit.engine("junit-jupiter")
            .configurationParameter(
                "junit.jupiter.conditions.deactivate", "org.junit.*DisabledCondition")
            .selectors(selectClass(cases));
    for (String mode : threadMode) {
      kit.configurationParameter("junit.jupiter.execution.timeout.thread.mode.default", mode)
          .configurationParameter("junit.jupiter.execution.timeout.default", "60 s");
    }
    Map<String, Throwable> failures = new LinkedHashMap<>();
    for (Event end : kit.execute().allEvents().finished().list()) {
      end.getRequiredPayload(TestExecutionResult.class)
          .getThrowable()
          .ifPresent(thrown -> failures.put(end.getTestDescriptor().getDisplayName(), thrown));
    }
    return failures;
  }

  @Test
  void aTimeOutInterruptsATestThatBlocks() {
    Throwable failure = failuresOf(Blocks.class).get("onALatch()");
    assertThat(failure).isInstanceOf(TimeoutException.class);
    assertThat(failure.getSuppressed()[0]).hasMessageContaining("task 'onALatch'");
    assertThat(log).containsExactly("interrupted", "after each");
  }

  @Disabled("ContractTest runs it")
  static class Blocks {
    @LoopTest
    @Timeout(1)
    void onALatch() {
      try {
        new CountDownLatch(1).await();
      } catch (InterruptedException e) {
        log.add("interrupted");
      }
    }

    @AfterEach
    void tearDown(EventLoop loop) {
      loop.callSoon(() -> {}); // Only the owner may.
      log.add("after each");
    }
  }

  @Test
  @Tag("slow")
  void aTimeOutEndsATestWhoseLoopNeverComesFree() {
    assertThat(failuresOf(Stuck.class).values())
        .hasSize(2)
        .hasOnlyElementsOfType(TimeoutException.class);
    assertThat(log).containsExactly("after each", "after each");
  }

  @Disabled("ContractTest runs it")
  static class Stuck {
    @LoopTest
    @Timeout(value = 200, unit = MILLISECONDS)
    void inAnotherTask() throws Exception {
      Async.spawn(() -> release.join()).await();
    }

    @LoopTest
    @Timeout(value = 200, unit = MILLISECONDS, threadMode = SEPARATE_THREAD)
    void whileStepping(EventLoop loop) {
      Async.spawn(loop, () -> release.join());
      loop.runUntilIdle();
    }

    @AfterEach
    void tearDown() {
      log.add("after each");
    }
  }

  @Test
  void separateThreadsLeaveTheOrderOfEventsAsItIs() {
    List<String> expected =
        List.of(
            "set-up's",
            "task",
            "its follow-up",
            "task's",
            "tear-down",
            "task's follow-up",
            "stepping",
            "tear-down",
            "set-up's",
            "its follow-up");
    assertThat(failuresOf(Ordered.class)).isEmpty();
    assertThat(log).isEqualTo(expected);
    log.clear();
    assertThat(failuresOf(OrderedApart.class)).isEmpty();
    assertThat(log).isEqualTo(expected);
    log.clear();
    assertThat(failuresOf(Ordered.class, "separate_thread")).isEmpty();
    assertThat(log).isEqualTo(expected);
  }

  @Disabled("ContractTest runs it")
  @TestMethodOrder(MethodOrderer.MethodName.class)
  static class Ordered {
    private static void twoSteps(EventLoop loop, String first, String second) {
      loop.callSoon(
          () -> {
            log.add(first);
            loop.callSoon(() -> log.add(second));
          });
    }

    @BeforeEach
    void setUp(EventLoop loop) {
      twoSteps(loop, "set-up's", "its follow-up");
    }

    @LoopTest
    void asATask() {
      log.add("task");
      twoSteps(EventLoop.current(), "task's", "task's follow-up");
    }

    @LoopTest
    void stepping(EventLoop loop) {
      loop.callSoon(() -> {});
      log.add("stepping");
    }

    @AfterEach
    void tearDown(EventLoop loop) {
      loop.callSoon(() -> {});
      log.add("tear-down");
    }
  }

  @Disabled("ContractTest runs it")
  @Timeout(value = 60, threadMode = SEPARATE_THREAD)
  static class OrderedApart extends Ordered {}

  @Test
  void eachDynamicTestIsATaskOnAFreshLoopAndAnswersForIt() {
    Map<String, Throwable> failures = failuresOf(Dynamic.class);
    assertThat(failures).containsOnlyKeys("leaks", "deadlocks", "callback throws");
    assertThat(failures.get("leaks")).hasMessageContaining("left a task running");
    assertThat(failures.get("deadlocks")).hasMessageStartingWith("Deadlock");
    assertThat(failures.get("callback throws")).hasCauseInstanceOf(NumberFormatException.class);
    assertThat(log).containsExactly("first at 1 h", "second at 1 h");
  }

  private static void sleepAnHour() {
    Async.sleep(ofHours(1));
    log.add(
        Task.current().name() + " at " + EventLoop.current().time() / ofHours(1).toNanos() + " h");
  }

  private static void throwInACallback() {
    EventLoop.current().callSoon(() -> log.add("never " + Integer.parseInt("x")));
  }

  @Disabled("ContractTest runs it")
  @LoopTest
  static class Dynamic {
    @TestFactory
    Stream<DynamicNode> tests() {
      return Stream.of(
          dynamicTest("first", ContractTest::sleepAnHour),
          dynamicTest("leaks", () -> Async.spawn(() -> Async.sleep(ofHours(1)))),
          dynamicTest("deadlocks", () -> new Promise<String>(EventLoop.current()).await()),
          dynamicTest("callback throws", ContractTest::throwInACallback),
          dynamicContainer("inner", List.of(dynamicTest("second", ContractTest::sleepAnHour))));
    }
  }

  @Test
  void dynamicTestsShareALoopThatTheSetUpOrTheFactoryTook() {
    assertThat(failuresOf(Shared.class)).containsOnlyKeys("callback throws");
    assertThat(log).containsExactly("first at 1 h", "second at 2 h", "stepped");
  }

  @Disabled("ContractTest runs it")
  @LoopTest
  @TestMethodOrder(MethodOrderer.MethodName.class)
  static class Shared {
    private EventLoop loopOfSetUp;

    @BeforeEach
    void setUp(EventLoop loop) {
      loopOfSetUp = loop;
    }

    @TestFactory
    Stream<DynamicNode> asTasks() {
      return Stream.of(
          dynamicTest("first", ContractTest::sleepAnHour),
          dynamicTest("callback throws", ContractTest::throwInACallback),
          dynamicTest("second", ContractTest::sleepAnHour),
          dynamicTest("same", () -> assertThat(EventLoop.current()).isSameAs(loopOfSetUp)));
    }

    @TestFactory
    DynamicNode stepping(EventLoop loop) {
      return dynamicTest(
          "steps",
          () -> {
            loop.callLater(ofHours(1), () -> log.add("stepped"));
            loop.runFor(ofHours(1));
          });
    }
  }

  @Test
  void aNestedTemplateGetsTheOuterBoundAndAFreshLoopEachTime() {
    assertThat(failuresOf(Outer.class).values())
        .hasSize(2)
        .allSatisfy(failure -> assertThat(failure).hasMessageContaining("limit of 1 jumps"));
    assertThat(log).containsExactly("sleepsTwice at 1 h", "sleepsTwice at 1 h");
  }

  @Disabled("ContractTest runs it")
  @LoopTest(maxJumps = 1)
  static class Outer {
    @Nested
    class Inner {
      @RepeatedTest(2)
      @Timeout(value = 60, threadMode = SEPARATE_THREAD)
      void sleepsTwice() {
        sleepAnHour();
        sleepAnHour();
      }
    }
  }
}

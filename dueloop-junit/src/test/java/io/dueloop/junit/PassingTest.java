package io.dueloop.junit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.VirtualClock;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The annotation, used as users do. */
class PassingTest {
  private static long seconds() {
    return Duration.ofNanos(EventLoop.current().time()).toSeconds();
  }

  @LoopTest
  void runsAsATaskOnADebugLoop(TestInfo otherExtensionsParameter) {
    assertThat(Task.current().name()).isEqualTo("runsAsATaskOnADebugLoop");
    assertThat(EventLoop.current().isDebug()).isTrue();
  }

  @LoopTest
  void anHourTakesNoTime() {
    Promise<String> reply = new Promise<>(EventLoop.current());
    assertThatThrownBy(() -> Async.timeout(ofHours(1), reply::await))
        .isInstanceOf(TimeoutException.class);
    assertThat(seconds()).isEqualTo(3600);
  }

  @LoopTest
  void theClockAloneLeavesItATask(VirtualClock clock) {
    clock.advance(ofSeconds(2));
    Async.sleep(ofSeconds(1));
    assertThat(seconds()).isEqualTo(3);
  }

  @LoopTest
  void theClockStandsStillForAnOffloadedJob() throws Exception {
    Async.timeout(ofSeconds(100), () -> Async.toThread(() -> Thread.sleep(50)));
    assertThat(EventLoop.current().time()).isZero();
  }

  @LoopTest
  void aForeignFutureIsNoDeadlock() throws Exception {
    var future =
        new CompletableFuture<String>().completeOnTimeout("late", 50, TimeUnit.MILLISECONDS);
    assertThat(Async.await(future)).isEqualTo("late");
  }

  @LoopTest
  void aStopIsNoDeadlock() {
    EventLoop.current().stop();
    Async.sleep(ofSeconds(1));
  }

  @LoopTest
  void aLiveTickerDoesNotHoldUpTheEnd() {
    EventLoop.current().callEvery(ofSeconds(1), () -> {});
    Async.sleep(ofSeconds(3));
  }

  @LoopTest
  void aCancelledTaskNeedNotBeAwaited() {
    Task<?> task = Async.spawn(() -> Async.sleep(ofHours(1)));
    Async.yieldNow();
    task.cancel();
  }

  @LoopTest
  void takingTheLoopRunsOutsideIt(EventLoop loop, VirtualClock clock) {
    assertThat(loop.isRunning()).isFalse();
    loop.runFor(ofSeconds(1));
    assertThat(clock.nanos()).isEqualTo(1_000_000_000);
  }

  @LoopTest
  void mayCloseItsLoop(EventLoop loop) {
    Async.spawn(loop, () -> Async.sleep(ofHours(1)));
    loop.close();
  }

  @LoopTest
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void isATaskOnATimeoutsThread() {
    Async.sleep(ofHours(1));
  }

  @LoopTest
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void ownsTheLoopOnATimeoutsThread(EventLoop loop) {
    loop.callSoon(() -> {});
  }

  @Nested
  @LoopTest
  class OnAClass {
    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void oneLongStepEqualsManyShortOnes(int steps, EventLoop loop) {
      List<Long> woke = new ArrayList<>();
      Async.spawn(
          loop,
          () -> {
            for (int i = 0; i < 3; i++) {
              Async.sleep(ofSeconds(1));
              woke.add(loop.time());
            }
          });
      for (int i = 0; i < steps; i++) {
        loop.runFor(ofSeconds(3 / steps));
      }
      assertThat(woke).containsExactly(1_000_000_000L, 2_000_000_000L, 3_000_000_000L);
    }

    @RepeatedTest(3)
    void everyRunHasTheSameTrace() {
      List<String> trace = new ArrayList<>();
      TaskGroup.run(
          group -> {
            for (int delay : List.of(2, 1, 2, 1)) {
              group.spawn(
                  () -> {
                    Async.sleep(ofSeconds(delay));
                    trace.add(Task.current().name() + "@" + seconds());
                  });
            }
          });
      assertThat(trace).containsExactly("task-3@1", "task-5@1", "task-2@2", "task-4@2");
    }

    @Nested
    class WithAService {
      private Task<?> service;
      private EventLoop loopOfSetUp;

      @BeforeEach
      void start(EventLoop loop) {
        loopOfSetUp = loop;
        service = Async.spawn(loop, () -> Async.sleep(ofHours(1)));
      }

      @AfterEach
      void stop() {
        service.cancel();
      }

      @Test
      void sharesTheLoopWithItsSetUp() {
        assertThat(EventLoop.current()).isSameAs(loopOfSetUp);
      }
    }
  }
}

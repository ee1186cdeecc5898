package io.dueloop.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.dueloop.EventLoop;
import io.dueloop.LoopClock;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.process.Signals;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Task;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

@LoopTest(configure = ConfigureTest.Named.class)
class ConfigureTest {
  static final class Named implements Consumer<EventLoop.Builder> {
    @Override
    public void accept(EventLoop.Builder loop) {
      loop.name("configured").clock(LoopClock.system());
    }
  }

  private static final class OnPlatformThreads implements Consumer<EventLoop.Builder> {
    @Override
    public void accept(EventLoop.Builder loop) {
      loop.name("last").taskThreads(TaskThreads.PLATFORM);
    }
  }

  @Test
  void theSettingsOfTheClassApplyButTheClockStaysVirtual() {
    assertThat(EventLoop.current().name()).isEqualTo("configured");
    Async.sleep(Duration.ofHours(1));
    assertThat(EventLoop.current().time()).isEqualTo(Duration.ofHours(1).toNanos());
  }

  @LoopTest(configure = {Named.class, OnPlatformThreads.class})
  void severalApplyInOrder(EventLoop loop) {
    assertThat(loop.name()).isEqualTo("last");
    assertThat(loop.taskThreads()).isEqualTo(TaskThreads.PLATFORM);
  }

  @TestFactory
  Stream<DynamicTest> dynamicTestsHaveThemToo() {
    return Stream.of(
        dynamicTest("one", () -> assertThat(EventLoop.current().name()).isEqualTo("configured")));
  }

  /** The manual's example. */
  @LoopTest
  void givesUpOnACallThatHangs(VirtualClock clock) {
    CountDownLatch never = new CountDownLatch(1);
    Task<Void> call =
        Async.spawn(
            () -> Async.timeout(Duration.ofSeconds(30), () -> Async.toThread(() -> never.await())));
    Async.yieldNow(); // The call has set its time-out.
    clock.advance(Duration.ofSeconds(30));
    assertThrows(TimeoutException.class, call::await);
  }

  @LoopTest
  void waitingForASignalIsNoDeadlock() {
    EventLoop loop = EventLoop.current();
    Task<String> waiting = Async.spawn(() -> Signals.await("WINCH"));
    CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS, loop).execute(waiting::cancel);
    assertThrows(CancelledError.class, waiting::await);
  }
}

package io.dueloop.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.util.List;
import org.junit.jupiter.api.Test;

class SecondLoopTest extends LoopFixture {
  private final EventLoop first = build(EventLoop.builder().name("first"));
  private final EventLoop second = build(EventLoop.builder().name("second"));
  private final AsyncQueue<String> queue = new AsyncQueue<>();

  @Test
  void everyCallFromASecondLoopThrowsAndNamesBoth() {
    AsyncSemaphore semaphore = new AsyncSemaphore(2);
    AsyncLock lock = new AsyncLock();
    AsyncCondition condition = new AsyncCondition(lock);
    AsyncEvent event = new AsyncEvent();
    AsyncBarrier barrier = new AsyncBarrier(2);
    first.callSoon(
        () -> {
          queue.offer("item");
          semaphore.tryAcquire();
          lock.tryAcquire();
          event.clear();
          barrier.reset();
        });
    first.runUntilIdle();
    List<Runnable> calls =
        List.of(
            () -> queue.offer("more"),
            queue::poll,
            queue::size,
            queue::isEmpty,
            queue::taskDone,
            queue::shutdown,
            queue::shutdownNow,
            semaphore::tryAcquire,
            semaphore::release,
            semaphore::isLocked,
            lock::tryAcquire,
            lock::release,
            lock::isLocked,
            condition::signal,
            condition::signalAll,
            event::set,
            event::clear,
            event::isSet,
            barrier::reset,
            barrier::abort,
            barrier::isBroken,
            barrier::waiting);
    for (Runnable call : calls) {
      assertThatThrownBy(() -> Async.run(second, call::run))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContainingAll(first.toString(), second.toString(), "SharedQueue");
      second.callSoon(call);
      second.runUntilIdle();
      assertThat(takeFailures()).hasSize(1);
    }
    assertThat(queue.shutdownNow()).containsExactly("item");
  }

  @Test
  void aQueueCanBeFilledBeforeAnyLoopAndPassesOnWhenItsLoopHasClosed() throws Exception {
    Threads.inBackground(() -> queue.offer("a")).get();
    Async.run(first, () -> queue.offer("b"));
    assertThat(Threads.inBackground(queue::size).get()).isEqualTo(2);
    first.close();
    assertThat(Async.run(second, queue::take)).isEqualTo("a");
    assertThatThrownBy(() -> inTask(queue::poll)).hasMessageContaining("second");
  }
}

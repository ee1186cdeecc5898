package io.dueloop.sync;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The conformance traces cover the order of events. These tests cover what a trace cannot show. */
@OnEachKind
class SyncTest extends LoopFixture {
  SyncTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void aPermitGivenToACancelledWaiterGoesToTheNext() {
    AsyncSemaphore semaphore = new AsyncSemaphore(0);
    Task<?> first = Async.spawn(loop, () -> semaphore.withPermit(() -> note("first")));
    Async.spawn(loop, () -> semaphore.withPermit(() -> note("second")));
    loop.runUntilIdle();
    semaphore.release();
    first.cancel();
    loop.runUntilIdle();
    assertThat(log).containsExactly("second@0");
    assertThat(List.of(semaphore.tryAcquire(), semaphore.tryAcquire()))
        .containsExactly(true, false);
  }

  @Test
  void anItemPutAsATakeTimesOutIsTakenOrStillQueued() throws Exception {
    AsyncQueue<String> queue = new AsyncQueue<>();
    inTask(
        () -> {
          loop.callLater(ofSeconds(1), () -> queue.offer("item"));
          String taken = Async.timeoutOrElse(ofSeconds(1), queue::take, () -> null);
          assertThat(Arrays.asList(taken, queue.poll())).containsExactlyInAnyOrder("item", null);
        });
  }

  @Test
  @Tag("slow")
  void takesThatTimeOutLeaveNothingBehind() throws Exception {
    assumeTrue(threads == kinds().get(0));
    try (ChildJvm child =
        new ChildJvm("", List.of("-Xmx6m", "-XX:+UseSerialGC"), TimedOutTakes.class)) {
      assertThat(child.finish(0)).isEqualToIgnoringNewLines("0 timers, item");
    }
  }

  /** Its heap is too small for 100,000 dead waiters. */
  static final class TimedOutTakes {
    public static void main(String[] args) {
      AsyncQueue<String> queue = new AsyncQueue<>();
      EventLoop loop = EventLoop.builder().clock(new VirtualClock()).build();
      Async.run(
          loop,
          () -> {
            for (int i = 0; i < 100_000; i++) {
              Async.timeoutOrElse(ofMillis(1), queue::take, () -> "late");
            }
            loop.callSoon(() -> queue.offer("item"));
            System.out.println(loop.stats().pendingTimers() + " timers, " + queue.take());
          });
    }
  }

  @Test
  void aCallFromAnotherThreadIsRefusedAndChangesNothing() {
    AsyncQueue<String> queue = new AsyncQueue<>();
    Async.spawn(loop, queue::take);
    loop.runUntilIdle();
    assertThatThrownBy(() -> Threads.inBackground(() -> queue.offer("item")).get())
        .hasMessageContaining("loop.execute");
    assertThat(queue.isEmpty()).isTrue();
  }

  @Test
  void tryAcquireNeverOvertakesAWaiter() throws Exception {
    inTask(
        () -> {
          AsyncLock lock = new AsyncLock();
          assertThat(lock.tryAcquire()).isTrue();
          assertThat(lock.tryAcquire()).isFalse();
          Task<?> waiter = Async.spawn(() -> lock.withLock(() -> {}));
          Async.yieldNow();
          lock.release();
          assertThat(lock.tryAcquire()).isFalse();
          waiter.await();
          assertThat(lock.tryAcquire()).isTrue();
        });
  }

  @Test
  void eachPartyOfARoundGetsItsOwnNumber() throws Exception {
    AsyncBarrier barrier = new AsyncBarrier(3);
    inTask(
        () ->
            assertThat(
                    Async.gather(
                        Stream.generate(() -> Async.spawn(barrier::await)).limit(6).toList()))
                .containsExactly(1, 2, 0, 1, 2, 0));
  }

  @Test
  void aConditionIsAwaitedUntilItHoldsAndDoesNotHoldUpClosing() {
    AsyncLock lock = new AsyncLock();
    AsyncCondition changed = new AsyncCondition(lock);
    Task<?> waiter =
        Async.spawn(loop, () -> lock.withLock(() -> changed.awaitUntil(() -> log.size() > 1)));
    Async.spawn(
        loop,
        () ->
            lock.withLock(
                () -> {
                  note("one");
                  changed.signal();
                }));
    Async.spawn(
        loop,
        () -> {
          Async.sleep(ofSeconds(1));
          lock.acquire();
        });
    loop.runUntilIdle();
    assertThat(waiter.isDone()).isFalse();
    assertThat(loop.close(ofSeconds(1))).isFalse();
    assertThat(waiter.isCancelled()).isTrue();
    assertThat(takeFailures())
        .singleElement()
        .matches(failure -> failure.error().getMessage().contains("AsyncCondition.awaitUntil"));
  }
}

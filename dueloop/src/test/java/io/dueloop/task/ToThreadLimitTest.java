package io.dueloop.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ToThreadLimitTest extends LoopFixture {
  private final CountDownLatch release = new CountDownLatch(1);

  @AfterEach
  void restoreTheLimit() {
    release.countDown();
    Async.setToThreadLimit(512);
  }

  @Test
  void atMost512CallsRunAtOnce() {
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    List<Task<?>> tasks = new ArrayList<>();
    for (int i = 0; i < 700; i++) {
      Action<InterruptedException> call =
          () -> {
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            release.await();
            running.decrementAndGet();
          };
      tasks.add(Async.spawn(loop, () -> Async.toThread(call)));
    }
    loop.runOnce();
    Threads.waitUntil(() -> running.get() >= 512);
    release.countDown();
    loop.runUntilIdle();
    assertThat(tasks).allMatch(Task::isDone);
    assertThat(most).hasValue(512);
  }

  @Test
  void theRestWaitInOrderAndACancelledOneNeverRuns() {
    Async.setToThreadLimit(1);
    Async.spawn(loop, () -> Async.toThread(() -> release.await()));
    List<Task<?>> tasks = new ArrayList<>();
    for (String name : List.of("a", "b", "c", "d")) {
      tasks.add(Async.spawn(loop, () -> Async.toThread(() -> log.add(name))));
    }
    loop.runOnce();
    tasks.get(1).cancel();
    release.countDown();
    Threads.waitUntil(() -> log.contains("d"));
    loop.runUntilIdle();
    assertThat(log).containsExactly("a", "c", "d");
  }

  @Test
  void raisingTheLimitStartsCallsThatWait() {
    Async.setToThreadLimit(1);
    Task<?> first = Async.spawn(loop, () -> Async.toThread(() -> release.await()));
    Async.spawn(loop, () -> Async.toThread(release::countDown));
    loop.runOnce();
    Async.setToThreadLimit(2);
    loop.runUntilIdle();
    assertThat(first.isDone()).isTrue();
    assertThatThrownBy(() -> Async.setToThreadLimit(0)).hasMessageContaining("1 or more");
  }

  @Test
  void nestedCallsDoNotWaitForTheCallsAroundThem() throws Exception {
    Async.setToThreadLimit(1);
    EventLoop started = realLoop().start();
    assertThat(Async.submit(started, () -> nest(started, 6)).get()).isEqualTo(6);
  }

  private static int nest(EventLoop started, int depth) throws Exception {
    if (depth == 0) {
      return 0;
    }
    Body<Integer, Exception> inner = () -> Async.spawn(() -> nest(started, depth - 1)).await() + 1;
    return Async.toThread(
        () -> depth % 2 == 0 ? Async.submit(started, inner).get() : Async.run(inner));
  }

  @Test
  void aFullPoolDoesNotHoldUpANameLookUp() throws Exception {
    Async.setToThreadLimit(1);
    try (ServerSocket peer = new ServerSocket(0, 1, InetAddress.getByName("localhost"))) {
      Async.run(
          realLoop(),
          () -> {
            Task<?> filling = Async.spawn(() -> Async.toThread(() -> release.await()));
            Async.yieldNow();
            Connection connection = Net.connect("localhost", peer.getLocalPort());
            connection.abort();
            assertThat(filling.isDone()).isFalse();
          });
    }
  }
}

package io.dueloop.task;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.internal.job.TraceSink;
import io.dueloop.internal.loop.Engine;
import io.dueloop.net.UdpSocket;
import io.dueloop.sync.AsyncBarrier;
import io.dueloop.sync.AsyncCondition;
import io.dueloop.sync.AsyncLock;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.sync.AsyncStream;
import io.dueloop.sync.Select;
import io.dueloop.testing.LoopFixture;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An event costs the same number of callbacks and steps, however many tasks wait for it. */
class ManyWaitersTest extends LoopFixture {
  private static final InetSocketAddress ANY =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  private static final int EVENTS = 10;

  /** What the tasks wait in, and the event that lets one of them go on. */
  private record Wait(Action<?> waiting, Action<?> event) {}

  private static Wait of(String kind, int tasks) throws Exception {
    EventLoop loop = EventLoop.current();
    AsyncQueue<Integer> queue = new AsyncQueue<>(1);
    AsyncSemaphore semaphore = new AsyncSemaphore(0);
    AsyncLock lock = new AsyncLock();
    AsyncCondition condition = new AsyncCondition(lock);
    List<Promise<Integer>> promises =
        Stream.generate(() -> new Promise<Integer>(loop)).limit(tasks).toList();
    Iterator<Promise<Integer>> awaited = promises.iterator();
    Iterator<Promise<Integer>> completed = promises.iterator();
    Action<?> complete = () -> completed.next().complete(1);
    Promise<Integer> never = new Promise<>(loop);
    return switch (kind) {
      case "take" -> new Wait(queue::take, () -> queue.put(1));
      case "put" -> {
        queue.put(0);
        yield new Wait(() -> queue.put(1), queue::take);
      }
      case "select" ->
          new Wait(
              new Select<Integer>().onTake(queue, item -> item).onDone(never, done -> 0)::await,
              () -> queue.put(1));
      case "semaphore" -> new Wait(semaphore::acquire, semaphore::release);
      case "lock" -> {
        lock.acquire();
        yield new Wait(lock::acquire, lock::release);
      }
      case "condition" ->
          new Wait(() -> lock.withLock(condition::await), () -> lock.withLock(condition::signal));
      case "stream" -> {
        AsyncStream<Integer> stream =
            AsyncStream.generate(
                emit -> {
                  while (true) {
                    emit.accept(queue.take());
                  }
                });
        yield new Wait(stream::next, () -> queue.put(1));
      }
      case "waitUntil" ->
          new Wait(
              () ->
                  Async.waitUntil(
                      ReturnWhen.FIRST_COMPLETED, List.of(awaited.next(), never.shield())),
              complete);
      case "asCompleted" -> new Wait(Async.asCompleted(promises).iterator()::next, complete);
      case "udp" -> {
        UdpSocket socket = UdpSocket.bind(ANY);
        yield new Wait(
            () -> socket.receive(ByteBuffer.allocate(1)),
            () -> socket.send(ByteBuffer.allocate(1), socket.address()));
      }
      case "barrier" -> new Wait(new AsyncBarrier(tasks + 1)::await, () -> {});
      case "shield" -> new Wait(() -> never.shield().await(), () -> {});
      default -> throw new IllegalArgumentException(kind);
    };
  }

  private static void settle() {
    for (int i = 0; i < 10; i++) {
      Async.yieldNow();
    }
  }

  /** The entries that the loop runs for some events, or for as many cancellations. */
  private long cost(String kind, int count, boolean cancelling) throws Exception {
    EventLoop real = realLoop();
    long cost =
        Async.run(
            real,
            () -> {
              Wait wait = of(kind, count);
              List<? extends Task<?>> tasks =
                  Stream.generate(() -> Async.spawn(wait.waiting())).limit(count).toList();
              settle();
              AtomicLong runs = new AtomicLong();
              Engine.of(real)
                  .iteration
                  .replaceTraceSink(
                      null, event -> runs.addAndGet(event instanceof TraceSink.Run ? 1 : 0));
              settle();
              runs.set(0);
              for (int i = 0; i < EVENTS; i++) {
                if (cancelling) {
                  tasks.get(i).cancel();
                } else {
                  wait.event().run();
                }
                Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(tasks.get(i)));
                settle();
              }
              assertThat(tasks).filteredOn(Task::isDone).hasSize(EVENTS);
              return runs.get();
            });
    real.close();
    assertThat(cost).isGreaterThan(EVENTS);
    return cost;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "take",
        "put",
        "select",
        "semaphore",
        "lock",
        "condition",
        "stream",
        "waitUntil",
        "asCompleted",
        "udp"
      })
  void anEventOrACancellationCostsTheSameWithTenTimesTheWaiters(String kind) throws Exception {
    assertSameCost(kind, false);
    assertSameCost(kind, true);
  }

  @Test
  void soDoesACancellationWhereAllWaitForOneEvent() throws Exception {
    assertSameCost("barrier", true);
    assertSameCost("shield", true);
  }

  /** The slack is for real sockets, which a busy loop does not poll in every iteration. */
  private void assertSameCost(String kind, boolean cancelling) throws Exception {
    assertThat(cost(kind, 200, cancelling)).isLessThan(2 * cost(kind, 20, cancelling));
  }

  @Test
  void aBurstOfDatagramsServesItsReceiversInOrderThoughSomeAreCancelled() throws Exception {
    Async.run(
        realLoop(),
        () -> {
          UdpSocket socket = UdpSocket.bind(ANY);
          List<Task<?>> tasks = new ArrayList<>();
          List<Integer> served = new ArrayList<>();
          for (int i = 0; i < 60; i++) {
            int number = i;
            tasks.add(
                Async.spawn(
                    () -> {
                      socket.receive(ByteBuffer.allocate(1));
                      served.add(number);
                    }));
          }
          settle();
          for (int i = 0; i < 50; i++) {
            socket.send(ByteBuffer.allocate(1), socket.address());
          }
          tasks.subList(0, 10).forEach(Task::cancel);
          Async.waitUntil(ReturnWhen.ALL_COMPLETED, tasks);
          assertThat(served).isEqualTo(IntStream.range(10, 60).boxed().toList());
        });
  }

  @Test
  void tasksThatShareAnIteratorOfAsCompletedGetEachPartOnce() throws Exception {
    List<Integer> got = new ArrayList<>();
    inTask(
        () -> {
          List<Promise<Integer>> parts = new ArrayList<>();
          for (int i = 0; i < 9; i++) {
            Promise<Integer> part = new Promise<>(loop);
            int number = i;
            loop.callLater(ofMillis(1 + i / 2), () -> part.complete(number));
            parts.add(part);
          }
          Collections.reverse(parts);
          Iterator<Promise<Integer>> shared = Async.asCompleted(parts).iterator();
          Action<?> worker = () -> shared.forEachRemaining(part -> got.add(part.resultNow()));
          TaskGroup.run(group -> IntStream.range(0, 3).forEach(i -> group.spawn(worker)));
        });
    assertThat(got).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8);
  }
}

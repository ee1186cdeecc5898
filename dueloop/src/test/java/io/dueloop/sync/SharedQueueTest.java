package io.dueloop.sync;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofNanos;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.VirtualClock;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Body;
import io.dueloop.task.Task;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SharedQueueTest {
  private final SharedQueue<Integer> queue = new SharedQueue<>(1);

  private static void inVirtualTime(Action<Exception> test) throws Exception {
    Async.run(EventLoop.builder().clock(new VirtualClock()), test);
  }

  private static void settle() {
    Async.sleep(ofNanos(1));
  }

  private static Thread start(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private static Thread startAndAwaitParking(FutureTask<?> work) {
    Thread thread = start(work);
    while (thread.getState() != Thread.State.WAITING && !work.isDone()) {
      Thread.yield();
    }
    return thread;
  }

  @Test
  void randomCallsOnLoopsThatStopAndGoMatchAPlainQueue() {
    for (int seed = 0; seed < 50; seed++) {
      try (EventLoop one = EventLoop.builder().build();
          EventLoop two = EventLoop.builder().build()) {
        new Model(seed, List.of(one, two)).check();
      }
    }
  }

  /** One thread steps the loops, so each call changes the plain queue as it returns. */
  private static final class Model {
    private final int seed;
    private final Random random;
    private final List<EventLoop> loops;
    private final int capacity;
    private final SharedQueue<Integer> queue;
    private final Queue<Integer> plain = new ArrayDeque<>();
    private final List<Task<?>> takers = new ArrayList<>();
    private final List<Task<?>> putters = new ArrayList<>();
    private final List<String> wrong = new ArrayList<>();

    Model(int seed, List<EventLoop> loops) {
      this.seed = seed;
      this.random = new Random(seed);
      this.loops = loops;
      this.capacity = 1 + random.nextInt(3);
      this.queue = new SharedQueue<>(capacity);
    }

    void check() {
      for (int step = 0; step < 100; step++) {
        int item = step;
        EventLoop loop = loops.get(random.nextInt(2));
        switch (random.nextInt(8)) {
          case 0 -> takers.add(Async.spawn(loop, () -> took(queue.take())));
          case 1 -> putters.add(Async.spawn(loop, () -> put(item)));
          case 2 -> {
            boolean room = plain.size() < capacity;
            assertThat(queue.offer(item)).as("seed %d", seed).isEqualTo(room && plain.add(item));
          }
          case 3 -> assertThat(queue.poll()).as("seed %d", seed).isEqualTo(plain.poll());
          case 4 -> cancelOne(random.nextBoolean() ? takers : putters);
          case 5 -> settleAndCheckThatNobodyWaitsInVain();
          default -> loop.runOnce();
        }
        assertThat(queue.size()).as("seed %d", seed).isEqualTo(plain.size());
      }
      assertThat(wrong).as("seed %d", seed).isEmpty();
    }

    private void put(int item) {
      queue.put(item);
      plain.add(item);
      if (plain.size() > capacity) {
        wrong.add("no room for " + item);
      }
    }

    private void took(Integer item) {
      if (!item.equals(plain.poll())) {
        wrong.add("took " + item);
      }
    }

    private void cancelOne(List<Task<?>> tasks) {
      if (!tasks.isEmpty()) {
        tasks.get(random.nextInt(tasks.size())).cancel();
      }
    }

    private void settleAndCheckThatNobodyWaitsInVain() {
      for (int round = 4 * (takers.size() + putters.size()); round > 0; round--) {
        loops.forEach(EventLoop::runOnce);
      }
      takers.removeIf(Task::isDone);
      putters.removeIf(Task::isDone);
      assertThat(takers.isEmpty() || plain.isEmpty()).as("seed %d", seed).isTrue();
      assertThat(putters.isEmpty() || plain.size() == capacity).as("seed %d", seed).isTrue();
    }
  }

  @Test
  void threadsAndLoopsWhoseCallsTimeOutMoveEachItemOnce() throws Exception {
    int each = 500;
    Queue<Integer> taken = new ConcurrentLinkedQueue<>();
    List<Future<?>> producers = new ArrayList<>();
    List<Future<?>> consumers = new ArrayList<>();
    try (LoopGroup group = LoopGroup.start(2, EventLoop.builder())) {
      for (int n = 0; n < 4; n++) {
        int from = n * each;
        Random random = new Random(n);
        EventLoop loop = group.next();
        producers.add(
            Async.submit(
                loop,
                () ->
                    IntStream.range(from, from + each)
                        .forEach(item -> retry(random, () -> queue.put(item)))));
        consumers.add(
            Async.submit(
                loop, () -> untilShutdown(() -> retry(random, () -> taken.add(queue.take())))));
      }
      FutureTask<Boolean> consumer =
          new FutureTask<>(() -> untilShutdown(() -> taken.add(queue.takeBlocking())));
      start(consumer);
      consumers.add(consumer);
      for (int item = 4 * each; item < 5 * each; item++) {
        queue.putBlocking(item);
      }
      for (Future<?> producer : producers) {
        producer.get(30, SECONDS);
      }
      queue.shutdown();
      for (Future<?> ended : consumers) {
        ended.get(30, SECONDS);
      }
    }
    assertThat(taken.stream().sorted().toList())
        .isEqualTo(IntStream.range(0, 5 * each).boxed().toList());
  }

  private static void retry(Random random, Action<RuntimeException> call) {
    while (true) {
      try {
        Async.timeout(ofNanos(random.nextInt(100_000)), call);
        return;
      } catch (TimeoutException again) {
        // It has moved nothing.
      }
    }
  }

  private static boolean untilShutdown(Action<InterruptedException> call)
      throws InterruptedException {
    try {
      while (true) {
        call.run();
      }
    } catch (QueueShutdownException end) {
      return true;
    }
  }

  @Test
  void aWaiterIsOvertakenOnlyOnce() throws Exception {
    inVirtualTime(
        () -> {
          Task<Integer> taker = Async.spawn(() -> queue.take());
          settle();
          queue.put(1);
          assertThat(queue.poll()).isEqualTo(1);
          settle();
          queue.put(2);
          assertThat(queue.poll()).isNull();
          assertThat(taker.await()).isEqualTo(2);

          queue.put(3);
          Task<?> putter = Async.spawn(() -> queue.put(5));
          settle();
          assertThat(queue.take()).isEqualTo(3);
          assertThat(queue.offer(4)).isTrue();
          settle();
          assertThat(queue.take()).isEqualTo(4);
          assertThat(queue.offer(6)).isFalse();
          putter.await();
          assertThat(queue.take()).isEqualTo(5);
        });
  }

  @Test
  void theLoserOfARaceMovesNothing() throws Exception {
    inVirtualTime(
        () -> {
          SharedQueue<Integer> other = new SharedQueue<>(1);
          Task<Integer> race =
              Async.spawn(() -> Async.race(List.<Body<Integer, ?>>of(queue::take, other::take)));
          settle();
          queue.put(1);
          other.put(2);
          assertThat(race.await()).isEqualTo(1);
          assertThat(other.poll()).isEqualTo(2);
          Async.race(
              List.<Body<Integer, ?>>of(
                  () -> 0,
                  () -> {
                    queue.put(3);
                    return 3;
                  }));
          assertThat(queue.isEmpty()).isTrue();
        });
  }

  @Test
  void aWokenWaiterWhoseLoopStopsOrClosesPassesItsTurnOn() throws Exception {
    for (int iterations = 0; iterations < 2; iterations++) {
      try (EventLoop loop = EventLoop.builder().build()) {
        Task<Integer> first = Async.spawn(loop, () -> queue.take());
        FutureTask<Integer> second = new FutureTask<>(queue::takeBlocking);
        boolean duringTheRun = iterations == 0;
        loop.callSoon(
            () -> {
              startAndAwaitParking(second);
              if (duringTheRun) {
                queue.offer(1);
              }
            });
        loop.runOnce();
        if (!duringTheRun) {
          queue.offer(1);
        }
        assertThat(second.get(30, SECONDS)).isEqualTo(1);
        assertThat(first.isDone()).isFalse();
        queue.offer(2);
      }
      assertThat(queue.poll()).isEqualTo(2);
    }
  }

  @Test
  void aWaitingTaskKeepsItsLoopFromBeingIdle() throws Exception {
    try (EventLoop loop = EventLoop.builder().build()) {
      CompletableFuture<Integer> taken = Async.submit(loop, () -> queue.take());
      loop.execute(() -> loop.callLater(ofNanos(1_000_000), () -> start(() -> queue.offer(1))));
      loop.runUntilIdle();
      assertThat(taken).isCompletedWithValue(1);
    }
  }

  @Test
  void shutdownRefusesWaitersAndLeavesTheItems() throws Exception {
    inVirtualTime(
        () -> {
          assertThatThrownBy(() -> Async.timeout(ofHours(1), () -> queue.take()))
              .isInstanceOf(TimeoutException.class);
          queue.put(1);
          Task<?> putter = Async.spawn(() -> queue.put(2));
          settle();
          queue.shutdown();
          assertThatThrownBy(putter::await).isInstanceOf(QueueShutdownException.class);
          assertThat(queue.shutdownNow()).containsExactly(1);
          assertThatThrownBy(queue::take).isInstanceOf(QueueShutdownException.class);
        });
  }

  @Test
  void anInterruptedThreadHasTakenNothing() {
    FutureTask<Integer> taker = new FutureTask<>(queue::takeBlocking);
    startAndAwaitParking(taker).interrupt();
    assertThatThrownBy(taker::get).hasCauseInstanceOf(InterruptedException.class);
    queue.offer(1);
    assertThat(queue.poll()).isEqualTo(1);
  }

  @Test
  void callsFromTheWrongPlaceAreRefused() throws Exception {
    assertThatThrownBy(queue::take).isInstanceOf(IllegalStateException.class);
    inVirtualTime(
        () -> {
          assertThatThrownBy(() -> queue.putBlocking(1)).hasMessageContaining("Call put in a task");
          assertThatThrownBy(queue::takeBlocking).hasMessageContaining("Call take in a task");
        });
  }
}

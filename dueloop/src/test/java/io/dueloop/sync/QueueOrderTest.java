package io.dueloop.sync;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The conformance traces cover the order of events. These tests cover what a trace cannot show. */
@OnEachKind
class QueueOrderTest extends LoopFixture {
  QueueOrderTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void aPriorityQueueGivesEqualItemsFirstInFirstOut() {
    Comparator<Integer> byLastDigit = Comparator.comparing(item -> item % 10);
    AsyncQueue<Integer> queue = AsyncQueue.priority(byLastDigit);
    List<Integer> items = new Random(1).ints(50_000, 0, 1_000_000).boxed().toList();
    items.forEach(queue::offer);
    List<Integer> taken = new ArrayList<>();
    while (queue.size() > 100) {
      taken.add(queue.poll());
    }
    taken.addAll(queue.shutdownNow());
    assertThat(taken).isEqualTo(items.stream().sorted(byLastDigit).toList());
  }

  @Test
  void aLifoQueueGivesItsNewestItemFirstAndKeepsToItsCapacity() {
    AsyncQueue<String> queue = AsyncQueue.lifo(3);
    List.of("a", "b", "c").forEach(queue::offer);
    assertThat(queue.offer("d")).isFalse();
    assertThat(queue.poll()).isEqualTo("c");
    assertThat(queue.shutdownNow()).containsExactly("b", "a");
    assertThatThrownBy(() -> AsyncQueue.lifo(0)).hasMessageContaining("capacity is 0");
  }

  @Test
  void aComparatorThatThrowsAtAnyPointLosesNothing() throws Exception {
    Random random = new Random(2);
    Error error = new Error("from the comparator");
    AsyncQueue<Integer> queue =
        AsyncQueue.priority(
            (a, b) -> {
              if (random.nextInt(20) == 0) {
                throw error;
              }
              return a.compareTo(b);
            });
    List<Integer> accepted = new ArrayList<>();
    for (int item : random.ints(1_000).toArray()) {
      try {
        queue.offer(item);
        accepted.add(item);
      } catch (Error thrown) {
        assertThat(thrown).isSameAs(error);
      }
    }
    assertThat(accepted).hasSizeBetween(100, 900);
    Collections.sort(accepted);
    inTask(
        () -> {
          for (int item : accepted) {
            assertThat(queue.take()).isEqualTo(item);
            queue.taskDone();
          }
          Async.timeout(ofMillis(1), queue::join);
        });
    assertThat(queue.isEmpty()).isTrue();
  }

  @Test
  void aWokenPutterWhoseItemCannotBeComparedPassesTheRoomOn() {
    AsyncQueue<String> queue = AsyncQueue.priority(Comparator.comparing(Integer::valueOf), 2);
    List.of("1", "3").forEach(queue::offer);
    Task<?> putter = Async.spawn(loop, () -> queue.put("x"));
    Task<?> select =
        Async.spawn(loop, () -> new Select<String>().onPut(queue, "y", () -> "").await());
    Async.spawn(loop, () -> queue.put("2"));
    loop.runUntilIdle();
    queue.poll();
    loop.runUntilIdle();
    assertThat(putter.exceptionNow()).isInstanceOf(NumberFormatException.class);
    assertThat(select.exceptionNow()).isInstanceOf(NumberFormatException.class);
    assertThat(queue.shutdownNow()).containsExactly("2", "3");
  }

  @Test
  void aComparatorThatUsesItsQueueIsRefused() {
    List<AsyncQueue<String>> toPoll = new ArrayList<>();
    AsyncQueue<String> queue =
        AsyncQueue.priority(
            (a, b) -> {
              toPoll.forEach(AsyncQueue::poll);
              return a.compareTo(b);
            });
    queue.offer("a");
    toPoll.add(queue);
    assertThatThrownBy(() -> queue.offer("b")).hasMessageContaining("while its comparator ran");
    assertThat(queue.shutdownNow()).containsExactly("a");
  }
}

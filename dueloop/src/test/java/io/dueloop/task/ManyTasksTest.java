package io.dueloop.task;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.TaskThreads;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Cancelling, closing and dumping, on large graphs of every shape. */
@OnEachKind
class ManyTasksTest extends LoopFixture {
  /** How many tasks a graph has. Only carried ones are cheap enough for the full depth. */
  private final int size =
      switch (threads) {
        case CARRIED -> 100_000;
        case VIRTUAL -> 3_000;
        case PLATFORM -> 300;
      };

  private int unwound;

  ManyTasksTest(TaskThreads threads) {
    super(threads);
  }

  private Task<?> spawn(Action<Exception> body) {
    return Async.spawn(
        loop,
        () -> {
          try {
            body.run();
          } finally {
            unwound++;
          }
        });
  }

  /** Each task awaits what {@code link} makes of the one before. Returns the last. */
  private Awaitable<?> chain(int length, UnaryOperator<Awaitable<?>> link) {
    Awaitable<?> top = new Promise<>(loop);
    for (int i = 0; i < length; i++) {
      top = spawn(link.apply(top)::await);
    }
    loop.runUntilIdle();
    return top;
  }

  private long steps() {
    return LoopTasks.of(loop).cancellationSteps;
  }

  /** The grace period must not run out in real time on a slow machine. */
  private void closeInTime() {
    assertThat(loop.close(ofHours(1))).isTrue();
  }

  @Test
  @Tag("slow")
  void aTimeOutOverDeeplyNestedGathersFires() throws Exception {
    Awaitable<?> top = chain(size, below -> Awaitable.all(List.of(below)));
    inTask(() -> Async.timeoutOrElse(ofSeconds(1), top::await, noting("timed out")));
    assertThat(log).containsExactly("timed out@1000");
    assertThat(unwound).isEqualTo(size);
    assertThat(steps()).isBetween(2L * size, 2L * size + 1);
  }

  @Test
  @Tag("slow")
  void closingTakesAStepForEachEdgeOfAChain() {
    chain(size, below -> Awaitable.all(List.of(below)));
    closeInTime();
    assertThat(unwound).isEqualTo(size);
    assertThat(steps()).isEqualTo(3L * size);
  }

  @Test
  void closingTakesAStepForEachEdgeOfAChainThatPointsTheOtherWay() {
    List<Task<?>> tasks = new ArrayList<>();
    for (int i = 1; i <= size / 5; i++) {
      int next = i;
      tasks.add(spawn(() -> (next < tasks.size() ? tasks.get(next) : new Promise<>(loop)).await()));
    }
    loop.runUntilIdle();
    closeInTime();
    assertThat(unwound).isEqualTo(tasks.size());
    assertThat(steps()).isEqualTo(2L * tasks.size());
  }

  @Test
  void aGroupCancelsChildrenThatAwaitEachOtherInOnePass() throws Exception {
    int children = size / 5;
    inTask(
        () ->
            TaskGroup.run(
                group -> {
                  Awaitable<?> last = new Promise<>(loop);
                  for (int i = 0; i < children; i++) {
                    last = group.spawn((Action<Exception>) last::await);
                  }
                  Async.yieldNow();
                  group.cancel();
                }));
    assertThat(steps()).isEqualTo(2L * children);
  }

  @Test
  void gathersAndShieldsNestToAnyDepthWithNoTaskBetweenThem() {
    Promise<String> bottom = new Promise<>(loop);
    Awaitable<?> gathers = bottom;
    Awaitable<?> shields = bottom;
    Awaitable<?> mixed = bottom;
    for (int i = 0; i < 20_000; i++) {
      gathers = Awaitable.all(List.of(gathers));
      shields = shields.shield();
      mixed = Awaitable.all(List.of(mixed.shield()));
    }
    assertThat(List.of(gathers, shields, mixed))
        .allMatch(top -> top.toString().endsWith("(pending)"));
    assertThat(gathers.cancel()).isTrue();
    loop.runUntilIdle();
    assertThat(List.of(bottom, gathers, shields, mixed)).allMatch(Awaitable::isCancelled);
  }

  @Test
  void aLatticeIsCancelledEdgeByEdgeAndItsCountsSaturate() {
    List<List<Task<?>>> layers = new ArrayList<>();
    layers.add(List.of(spawn(new Promise<>(loop)::await), spawn(new Promise<>(loop)::await)));
    for (int i = 1; i < 40; i++) {
      List<Task<?>> below = layers.get(0);
      layers.add(0, List.of(spawn(() -> Async.gather(below)), spawn(() -> Async.gather(below))));
    }
    loop.runUntilIdle();
    Awaitable.all(layers.get(0)).cancel();
    for (int depth = 0; depth < layers.size(); depth++) {
      assertThat(layers.get(depth).get(1).cancelling())
          .isEqualTo(Math.min(1L << depth, Integer.MAX_VALUE));
    }
    assertThat(steps()).isLessThanOrEqualTo(3 * 80);
    loop.runUntilIdle();
    assertThat(unwound).isEqualTo(80);
  }

  @Test
  void aCycleIsBrokenWhenTheCancellationEntersItAtAGather() {
    List<Awaitable<?>> gather = new ArrayList<>();
    gather.add(Awaitable.all(List.of(spawn(() -> gather.get(0).await()))));
    Task<?> outside = spawn(gather.get(0)::await);
    loop.callSoon(outside::cancel); // Before the loop is idle, and breaks the cycle itself.
    loop.runUntilIdle();
    assertThat(unwound).isEqualTo(2);
    assertThat(takeFailures())
        .singleElement()
        .matches(failure -> failure.message().contains("cycle"));
  }

  @Test
  void deeplyNestedGroupsUnwindEvenWithNoGrace() {
    int depth = Math.min(size, 3_000);
    spawn(() -> nest(depth));
    loop.runUntilIdle();
    assertThat(loop.close(Duration.ZERO)).isFalse();
    assertThat(unwound).isEqualTo(depth + 1);
    assertThat(takeFailures()).allMatch(failure -> failure.message().contains("grace period"));
  }

  private void nest(int depth) throws Exception {
    if (depth == 0) {
      new Promise<>(loop).await();
    }
    TaskGroup.run(
        group ->
            group.spawn(
                () -> {
                  try {
                    nest(depth - 1);
                  } finally {
                    unwound++;
                  }
                }));
  }

  @Test
  void aServerCancelsHandlersThatAwaitEachOtherInOnePass() throws Exception {
    int clients = 40;
    List<Awaitable<?>> chain = new ArrayList<>();
    Async.run(
        realLoop(),
        () -> {
          LoopTasks tasks = TaskState.current().tasks();
          chain.add(new Promise<>(tasks.loop));
          Server server =
              Net.listen(
                  new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                  connection -> {
                    chain.add(Task.current());
                    connection.write("\n");
                    chain.get(chain.size() - 2).await();
                  });
          for (int i = 0; i < clients; i++) {
            assertThat(Net.connect(server.address()).readLine()).isEmpty();
          }
          server.close();
          assertThat(tasks.cancellationSteps).isEqualTo(2L * clients);
          server.closed().await();
        });
    assertThat(chain).hasSize(clients + 1).allMatch(Awaitable::isCancelled);
  }
}

package io.dueloop.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The one-pass walk against asyncio's rule, which follows every path by recursion. */
@OnEachKind
class CancellationWalkPropertyTest extends LoopFixture {
  CancellationWalkPropertyTest(TaskThreads threads) {
    super(threads);
  }

  private enum Kind {
    PROMISE,
    TASK,
    GATHER
  }

  /** An awaitable, and what the rule says of it. */
  private static final class Model {
    final int id;
    final Kind kind;
    final List<Model> below;
    final Awaitable<?> real;
    int requests;
    boolean mustCancel;
    boolean cancelled;

    Model(int id, Kind kind, List<Model> below, Awaitable<?> real) {
      this.id = id;
      this.kind = kind;
      this.below = below;
      this.real = real;
    }

    boolean cancel(List<Integer> order) {
      if (kind == Kind.PROMISE) {
        boolean wasPending = !cancelled;
        cancelled = true;
        return wasPending && order.add(id);
      }
      boolean accepted = false;
      for (Model next : below) {
        accepted |= next.cancel(order);
      }
      if (kind == Kind.GATHER) {
        cancelled |= accepted;
        return accepted;
      }
      requests++;
      mustCancel |= !accepted;
      return true;
    }
  }

  @Test
  void countsAndOrderAreThoseOfFollowingEveryPath() {
    SplittableRandom seeds = new SplittableRandom(1);
    for (int round = 0; round < 200; round++) {
      play(seeds.split(), "round " + round);
    }
  }

  private void play(SplittableRandom random, String round) {
    List<Model> graph = new ArrayList<>();
    List<Integer> order = new ArrayList<>();
    while (graph.size() < 14) {
      graph.add(grow(graph, random, order));
    }
    loop.runUntilIdle();
    List<Integer> expected = new ArrayList<>();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      Model top = graph.get(graph.size() - 1 - random.nextInt(8));
      assertThat(top.real.cancel()).as(round).isEqualTo(top.cancel(expected));
    }
    for (Model model : graph) {
      if (model.real instanceof Task<?> task) {
        assertThat(task.cancelling()).as(round).isEqualTo(model.requests);
        assertThat(task.state.requests().undelivered).as(round).isEqualTo(model.mustCancel);
      }
    }
    for (Model model : graph) {
      if (model.real instanceof Promise<?> promise) {
        promise.complete(null);
      }
    }
    loop.runUntilIdle();
    assertThat(order.subList(0, expected.size())).as(round).isEqualTo(expected);
    for (Model model : graph) {
      assertThat(model.real.isDone()).as(round).isTrue();
      assertThat(model.real.isCancelled()).as(round).isEqualTo(model.cancelled);
    }
  }

  /** Tasks swallow their cancellation, so a gather ends as cancelled only if it was asked to. */
  private Model grow(List<Model> graph, SplittableRandom random, List<Integer> order) {
    int id = graph.size();
    if (id < 2 || random.nextInt(5) == 0) {
      Promise<Object> promise = new Promise<>(loop);
      promise.onDone(() -> order.add(id));
      return new Model(id, Kind.PROMISE, List.of(), promise);
    }
    List<Model> below =
        random.ints(2 + random.nextInt(2), Math.max(0, id - 5), id).mapToObj(graph::get).toList();
    if (random.nextBoolean()) {
      List<Awaitable<?>> parts = below.stream().<Awaitable<?>>map(part -> part.real).toList();
      return new Model(id, Kind.GATHER, below, Awaitable.allSettled(parts));
    }
    Task<?> task = Async.spawn(loop, () -> catchThrowable(below.get(0).real::await));
    return new Model(id, Kind.TASK, below.subList(0, 1), task);
  }
}

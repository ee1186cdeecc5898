package io.dueloop.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What is finished or dropped does not hang on to a future that lives on. */
@OnEachKind
class LettingGoTest extends LoopFixture {
  private final Promise<Object> never = new Promise<>(loop);

  LettingGoTest(TaskThreads threads) {
    super(threads);
  }

  private void assertOnlyReported(Throwable late, Throwable first) {
    loop.close();
    assertThat(first).hasNoSuppressedExceptions();
    assertThat(takeFailures()).extracting(LoopFailure::error).containsExactly(late);
  }

  private int listeners() {
    DoneListener first = never.state.firstListener();
    int count = 0;
    for (DoneListener each = first; each != null; each = each.next == first ? null : each.next) {
      count++;
    }
    return count;
  }

  private Promise<Object> soon(Consumer<Promise<Object>> outcome) {
    Promise<Object> promise = new Promise<>(loop);
    loop.callSoon(() -> outcome.accept(promise));
    return promise;
  }

  private Reference<Object> takeTheFirst() {
    Promise<Object> work = soon(promise -> promise.complete(new Object()));
    return new WeakReference<>(
        Async.asCompleted(List.of(work, never)).iterator().next().resultNow());
  }

  @Test
  void aDroppedIterableOfAsCompletedKeepsNoResultAndLeavesItsParts() throws Exception {
    List<Reference<Object>> results = new ArrayList<>();
    inTask(() -> IntStream.range(0, 1_000).forEach(i -> results.add(takeTheFirst())));
    results.forEach(Threads::assertCollected);
    Threads.waitUntil(
        () -> {
          System.gc();
          Async.run(loop, () -> {});
          return listeners() == 1; // In virtual time, one of the thousand stays.
        });
  }

  private List<Reference<Object>> failAGather(Consumer<Promise<Object>> ending) {
    Promise<Object> work = soon(promise -> promise.complete(new Object()));
    Throwable error = catchThrowable(() -> Async.gather(List.of(work, soon(ending), never)));
    return List.of(new WeakReference<>(work.resultNow()), new WeakReference<>(error));
  }

  @Test
  void aFailedOrCancelledGatherKeepsNothingThroughAPartThatGoesOn() throws Exception {
    List<Reference<Object>> left = new ArrayList<>();
    inTask(
        () -> {
          for (int i = 0; i < 500; i++) {
            left.addAll(failAGather(promise -> promise.fail(new IOException())));
            left.addAll(failAGather(Promise::cancel));
          }
        });
    left.forEach(Threads::assertCollected);
    assertThat(listeners()).isZero();
  }

  @Test
  void aFailureLongAfterItsGathersIsReportedAsUnawaited() throws Exception {
    IOException first = new IOException("first");
    IOException late = new IOException("late");
    inTask(() -> failAGather(promise -> promise.fail(first)));
    never.fail(late);
    loop.runUntilIdle();
    assertOnlyReported(late, first);
  }

  @Test
  void shieldsThatAreDroppedAwaitedOrCancelledDoNotPileUp() throws Exception {
    List<Reference<?>> shields = new ArrayList<>();
    inTask(
        () -> {
          for (int i = 0; i < 1_000; i++) {
            Awaitable<Object> shield = never.shield();
            shields.add(new WeakReference<>(shield));
            assertThat(shield.isDone()).isFalse();
            Async.waitUntil(ReturnWhen.FIRST_COMPLETED, List.of(shield, soon(Promise::cancel)));
            never.shield().cancel();
          }
        });
    shields.forEach(Threads::assertCollected);
    assertThat(listeners()).isOne();
  }

  @Test
  void aShieldThatNobodyListensToEndsInItsPlaceAmongTheListeners() {
    List<Awaitable<Object>> shields = new ArrayList<>();
    Runnable look = () -> note(shields.stream().map(Awaitable::isDone).toList());
    never.onDone(look);
    shields.add(never.shield());
    never.onDone(look);
    shields.add(never.shield());
    never.complete("value");
    look.run();
    loop.runUntilIdle();
    assertThat(log).containsExactly("[false, false]@0", "[false, false]@0", "[true, false]@0");
    assertThat(shields.get(1).resultNow()).isEqualTo("value");
  }

  @Test
  void failedGathersDoNotPileUpOnAShieldedPartThatGoesOn() {
    Promise<Object> lasting = new Promise<>(loop);
    Promise<Object> failing = new Promise<>(loop);
    Awaitable<Object> shield = lasting.shield();
    Awaitable<?> gather = Awaitable.all(List.of(failing, shield));
    failing.fail(new IOException("first"));
    loop.runUntilIdle();
    Throwable first = gather.exceptionNow();
    WeakReference<?> dropped = new WeakReference<>(shield);
    shield = null;
    gather = null;
    Threads.assertCollected(dropped);
    IOException late = new IOException("late");
    lasting.fail(late);
    loop.runUntilIdle();
    assertOnlyReported(late, first);
  }

  @Test
  void aDependentStageKeepsNothingOfTheResultThatItCameFrom() {
    List<WeakReference<?>> results = new ArrayList<>();
    CompletableFuture<Boolean> stage =
        Async.submit(loop, () -> new Object())
            .thenApply(result -> results.add(new WeakReference<>(result)));
    loop.runUntilIdle();
    loop.close();
    Threads.assertCollected(results.get(0));
    assertThat(stage.thenApply(added -> !added).join()).isFalse();
  }
}

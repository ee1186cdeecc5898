package io.dueloop.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TaskThreads;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Tasks and promises are for their own loop, and for its owner. */
@OnEachKind
class OwnershipTest extends LoopFixture {
  private final Promise<String> promise = new Promise<>(loop);

  OwnershipTest(TaskThreads threads) {
    super(threads);
  }

  private static void refusedElsewhere(String method, ThrowingCallable call) {
    assertThat(Async.toThread(() -> catchThrowable(call)))
        .as(method)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll(method, "thread");
  }

  @Test
  void anotherThreadIsRefusedByNameAndChangesNothing() throws Exception {
    inTask(
        () -> {
          Handle callback = promise.onDone(noting("done"));
          refusedElsewhere("complete", () -> promise.complete("wrong"));
          refusedElsewhere("fail", () -> promise.fail(new IOException()));
          refusedElsewhere("cancel", promise::cancel);
          refusedElsewhere("cancel", callback::cancel);
          refusedElsewhere("resultNow", promise::resultNow);
          refusedElsewhere("exceptionNow", promise::exceptionNow);
          refusedElsewhere("onDone", () -> promise.onDone(noting("wrong")));
          refusedElsewhere("shield", promise::shield);
          refusedElsewhere("toCompletableFuture", promise::toCompletableFuture);
          refusedElsewhere("gather", () -> Awaitable.all(List.of(promise)));
          refusedElsewhere("spawn", () -> Async.spawn(loop, () -> note("wrong")));
          refusedElsewhere("cancelling", Task.current()::cancelling);
          refusedElsewhere("uncancel", Task.current()::uncancel);
          TaskGroup.run(
              group -> {
                refusedElsewhere("spawn", () -> group.spawn(() -> note("wrong")));
                refusedElsewhere("cancel", group::cancel);
              });
          Timeout.run(
              Timeout.NEVER,
              timeout -> {
                refusedElsewhere("rescheduleAt", () -> timeout.rescheduleAt(Long.MAX_VALUE));
                refusedElsewhere("rescheduleAfter", () -> timeout.rescheduleAfter(Timeout.NEVER));
              });
          assertThat(promise.complete("right")).isTrue();
          Async.yieldNow();
        });
    assertThat(log).containsExactly("done@0");
  }

  @Test
  void anotherLoopsAwaitableIsRefusedWithTheCure() throws Exception {
    EventLoop other = realLoop();
    Promise<String> foreign = new Promise<>(other);
    Iterator<Promise<String>> endings =
        Async.run(other, () -> Async.asCompleted(List.of(foreign)).iterator());
    List<ThrowingCallable> calls =
        List.of(
            foreign::await,
            endings::next,
            () -> Awaitable.all(List.of(promise, foreign)),
            () -> Async.asCompleted(List.of(foreign)),
            () -> Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(foreign)));
    inTask(
        () ->
            calls.forEach(
                call ->
                    assertThatIllegalStateException()
                        .isThrownBy(call)
                        .withMessageContainingAll(
                            "a promise belongs to " + other, "toCompletableFuture")));
  }
}

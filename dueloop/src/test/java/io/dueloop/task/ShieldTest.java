package io.dueloop.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import org.junit.jupiter.api.Test;

class ShieldTest extends LoopFixture {
  @Test
  void aLookFromAnotherThreadWritesNothing() throws Exception {
    Promise<String> inner = new Promise<>(loop);
    Awaitable<String> shield = inner.shield();
    inner.complete("value");
    loop.runUntilIdle();
    Field outcome = FutureState.class.getDeclaredField("outcome");
    outcome.setAccessible(true);
    Object before = outcome.get(shield);
    Threads.inBackground(() -> shield.isDone() + " " + shield.isCancelled() + shield).get();
    assertThat(outcome.get(shield)).isSameAs(before);
    assertThat(shield.resultNow()).isEqualTo("value");
  }

  @Test
  void droppedShieldsAroundShieldsLeaveTheFutureAndAwaitedOnesStay() throws Exception {
    EventLoop real = realLoop();
    Promise<String> lasting = new Promise<>(real);
    lasting.shield().shield().shield().onDone(() -> log.add("heard"));
    Awaitable<String> kept = lasting.shield().shield();
    Awaitable<String> middle = lasting.shield();
    middle.shield().shield();
    WeakReference<?> dropped = new WeakReference<>(middle);
    middle = null;
    Threads.waitUntil(
        () -> {
          System.gc();
          Async.run(real, () -> {});
          return dropped.get() == null;
        });
    lasting.complete("value");
    real.runUntilIdle();
    assertThat(log).containsExactly("heard");
    assertThat(kept.resultNow()).isEqualTo("value");
  }
}

package io.dueloop.task;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.sync.AsyncEvent;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@OnEachKind
class TaskDumpTest extends LoopFixture {
  TaskDumpTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void eachKindOfWaitIsNamedOldestFirst() {
    Promise<String> pending = new Promise<>(loop);
    Promise<String> done = new Promise<>(loop);
    done.complete("value");
    Task<?> sleeper = Async.spawn(loop, "sleeper", () -> Async.sleep(Timeout.NEVER));
    Async.spawn(loop, pending::await);
    Async.spawn(loop, () -> new AsyncQueue<String>().take());
    Async.spawn(loop, new AsyncEvent()::await);
    Async.spawn(loop, () -> sleeper.shield().await());
    Async.spawn(loop, () -> Async.gather(List.of(done, pending)));
    Async.spawn(
        loop,
        () ->
            Async.waitUntil(
                ReturnWhen.FIRST_COMPLETED, List.of(sleeper, Awaitable.all(List.of(pending)))));
    Async.spawn(loop, () -> Async.await(new CompletableFuture<String>()));
    loop.runOnce();
    Async.spawn(loop, () -> {});
    assertThat(TaskDump.of(loop).tasks())
        .extracting(TaskDump.Entry::awaiting)
        .containsExactly(
            "an endless sleep",
            "a promise",
            "AsyncQueue.take",
            "AsyncEvent.await",
            "task 'sleeper', shielded",
            "all of 2, among them a promise",
            "any of 2, among them task 'sleeper', a gather",
            "a CompletionStage",
            "its turn");
  }

  @Test
  void anEntryHasItsChildrenItsStackAndItsSpawnSite() {
    EventLoop debugged = build(EventLoop.builder().clock(new VirtualClock()).debug(true));
    Async.spawn(debugged, "parent", () -> Async.spawn("child", TaskDumpTest::sleepForGood).await());
    debugged.runFor(ofSeconds(1));
    TaskDump.Entry parent = TaskDump.of(debugged).tasks().get(0);
    assertThat(parent.spawnedAt().get(0).getMethodName())
        .isEqualTo("anEntryHasItsChildrenItsStackAndItsSpawnSite");
    assertThat(parent.children()).extracting(TaskDump.Entry::name).containsExactly("child");
    assertThat(parent.children().get(0).stack().get(0).getMethodName()).isEqualTo("sleepForGood");
  }

  private static void sleepForGood() {
    Async.sleep(Timeout.NEVER);
  }
}

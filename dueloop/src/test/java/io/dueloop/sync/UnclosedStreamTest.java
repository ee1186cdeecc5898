package io.dueloop.sync;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import io.dueloop.task.Timeout;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.SubmissionPublisher;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** Streams that their reader does not close. */
@OnEachKind
class UnclosedStreamTest extends LoopFixture {
  UnclosedStreamTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void aGeneratorsChildMayCloseItsStream() throws Exception {
    List<AsyncStream<String>> own = new ArrayList<>();
    own.add(
        AsyncStream.generate(
            emit -> {
              try {
                TaskGroup.run(
                    group -> {
                      group.spawn(() -> TaskGroup.run(inner -> inner.spawn(own.get(0)::close)));
                      Async.sleep(Timeout.NEVER);
                    });
              } finally {
                Async.sleep(ofMillis(3));
                note("cleaned up");
              }
            }));
    inTask(
        () -> {
          assertThat(own.get(0).next()).isNull();
          own.get(0).close();
          note("closed");
        });
    assertThat(log).containsExactly("cleaned up@3", "closed@3");
  }

  private AsyncStream<String> endless(String name) {
    return AsyncStream.generate(
        emit -> {
          try {
            while (true) {
              emit.accept(name);
            }
          } finally {
            log.add(name);
          }
        });
  }

  private static void collectUntil(BooleanSupplier condition) {
    Threads.waitUntil(
        () -> {
          System.gc();
          return condition.getAsBoolean();
        });
  }

  @Test
  void aDroppedGeneratorIsCancelledAndOneThatIsKeptIsNot() throws Exception {
    EventLoop real = realLoop().start();
    AsyncStream<String> kept = endless("kept");
    Async.submit(real, kept::next).get();
    Async.submit(real, () -> endless("dropped").next()).get();
    collectUntil(() -> !log.isEmpty());
    assertThat(Async.submit(real, kept::next).get()).isEqualTo("kept");
    assertThat(log).containsExactly("dropped");
  }

  @Test
  void aDroppedStreamLeavesItsPublisher() throws Exception {
    try (SubmissionPublisher<String> publisher = new SubmissionPublisher<>(Runnable::run, 4)) {
      Async.run(
          realLoop(),
          () -> Async.timeoutOrElse(ofMillis(1), AsyncStream.from(publisher)::next, () -> "none"));
      collectUntil(() -> !publisher.hasSubscribers());
    }
  }
}

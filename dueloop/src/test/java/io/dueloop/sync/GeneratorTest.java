package io.dueloop.sync;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import io.dueloop.task.TaskGroupException;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnEachKind
class GeneratorTest extends LoopFixture {
  GeneratorTest(TaskThreads threads) {
    super(threads);
  }

  /** Counts for ever, with a clean-up that takes 5 ms. */
  private void count(Consumer<Integer> emit) {
    try {
      for (int i = 0; ; i++) {
        emit.accept(i);
      }
    } finally {
      Async.sleep(ofMillis(5));
      note("cleaned");
    }
  }

  @Test
  void theBodyRunsOnlyAsFarAsNextAsks() throws Exception {
    AsyncStream<String> stream =
        AsyncStream.generate(
            emit -> {
              note("began");
              emit.accept("a");
              note("resumed");
            });
    inTask(
        () -> {
          Async.sleep(ofMillis(1));
          note(stream.next());
          Async.sleep(ofMillis(1));
          note(stream.next());
          note(stream.next());
        });
    assertThat(log).containsExactly("began@1", "a@1", "resumed@2", "null@2", "null@2");
  }

  @Test
  void aStreamClosedUnreadNeverRunsItsBody() throws Exception {
    AsyncStream<Integer> stream = AsyncStream.generate(this::count);
    stream.close();
    inTask(() -> note(stream.next()));
    assertThat(log).containsExactly("null@0");
  }

  @Test
  void cleanUpHasEndedAfterABreak() throws Exception {
    inTask(
        () -> {
          try (AsyncStream<Integer> stream = AsyncStream.generate(this::count)) {
            for (Integer item = stream.next(); item != null; item = stream.next()) {
              if (item == 2) {
                break;
              }
            }
          }
          note("after");
        });
    assertThat(log).containsExactly("cleaned@5", "after@5");
  }

  @Test
  void cleanUpHasEndedAfterAnException() throws Exception {
    inTask(
        () -> {
          try (AsyncStream<Integer> stream = AsyncStream.generate(this::count)) {
            throw new IOException("bad " + stream.next());
          } catch (IOException e) {
            note(e.getMessage());
          }
        });
    assertThat(log).containsExactly("cleaned@5", "bad 0@5");
  }

  @Test
  void cleanUpHasEndedAfterACancellationInAnyIterationAndASecondOne() throws Exception {
    for (int iterations = 2; iterations < 10; iterations++) {
      log.clear();
      Task<?> reader = Async.spawn(loop, this::readForEver);
      for (int i = 0; i < iterations; i++) {
        loop.runOnce();
      }
      reader.cancel();
      loop.callLater(ofMillis(2), reader::cancel);
      loop.runUntilIdle();
      long end = 5L * (iterations - 1);
      assertThat(log).containsExactly("cleaned@" + end, "after@" + end);
      assertThat(reader.isCancelled()).isTrue();
    }
  }

  private void readForEver() throws Exception {
    try (AsyncStream<Integer> stream = AsyncStream.generate(this::count)) {
      while (stream.next() != null) {}
    } finally {
      note("after");
    }
  }

  @Test
  void aClosingLoopLetsTheCleanUpEnd() {
    Async.spawn(
        loop,
        () -> {
          try (AsyncStream<Integer> stream = AsyncStream.generate(this::count)) {
            stream.next();
            try {
              new AsyncEvent().await();
            } finally {
              Async.sleep(ofMillis(1));
            }
          } finally {
            note("after");
          }
        });
    loop.runUntilIdle();
    loop.close();
    assertThat(log).containsExactly("cleaned@5", "after@5");
  }

  @Test
  void aGeneratorInAGroupClosesQuietly() throws Exception {
    inTask(
        () -> {
          try (AsyncStream<Integer> stream =
              AsyncStream.generate(
                  emit ->
                      TaskGroup.run(
                          outer -> {
                            outer.spawn(
                                () -> TaskGroup.run(inner -> inner.spawn(() -> count(emit))));
                            Async.sleep(ofMillis(1));
                            count(emit);
                          }))) {
            Async.sleep(ofMillis(1));
            note(stream.next());
            Async.sleep(ofMillis(2));
          }
          note("after");
        });
    assertThat(log).containsExactly("0@1", "cleaned@8", "cleaned@13", "after@13");
  }

  @Test
  void aChildsFailureInCleanUpSurfacesOnce() throws Exception {
    IOException failure = new IOException("clean-up");
    AsyncStream<String> stream =
        AsyncStream.generate(
            emit ->
                TaskGroup.run(
                    group -> {
                      group.spawn(
                          () -> {
                            try {
                              new AsyncEvent().await();
                            } catch (CancelledError cancelled) {
                              throw failure;
                            }
                          });
                      emit.accept("a");
                    }));
    inTask(
        () -> {
          assertThat(stream.next()).isEqualTo("a");
          assertThatThrownBy(stream::close)
              .isInstanceOf(TaskGroupException.class)
              .hasCause(failure);
          stream.close();
          assertThat(stream.next()).isNull();
        });
  }

  @Test
  void aCancelledNextLosesNoItem() throws Exception {
    for (int iterations = 0; iterations < 8; iterations++) {
      int delay = iterations;
      inTask(
          () -> {
            List<Integer> got = new ArrayList<>();
            try (AsyncStream<Integer> stream = AsyncStream.generate(this::count)) {
              for (int round = 0; round < 3; round++) {
                Task<?> cancelled = Async.spawn(() -> got.add(stream.next()));
                Task<?> behind = Async.spawn(() -> got.add(stream.next()));
                for (int i = 0; i < delay; i++) {
                  Async.yieldNow();
                }
                cancelled.cancel();
                behind.await();
              }
              got.add(stream.next());
            }
            assertThat(got).isEqualTo(IntStream.range(0, got.size()).boxed().toList());
          });
    }
  }

  @Test
  void aFailureIsThrownOnceByNextOrElseByClose() throws Exception {
    IOException checked = new IOException("source");
    AsyncStream<String> unread =
        AsyncStream.generate(
            emit -> {
              Async.sleep(ofMillis(2));
              throw checked;
            });
    StackOverflowError error = new StackOverflowError();
    AsyncStream<String> read =
        AsyncStream.generate(
            emit -> {
              emit.accept("a");
              throw error;
            });
    inTask(
        () -> {
          assertThat(read.next()).isEqualTo("a");
          assertThatThrownBy(read::next).isSameAs(error);
          assertThat(read.next()).isNull();
          read.close();

          assertThat(Async.timeoutOrElse(ofMillis(1), unread::next, () -> "late"))
              .isEqualTo("late");
          Async.sleep(ofMillis(2));
          assertThatThrownBy(unread::close)
              .isInstanceOf(CompletionException.class)
              .hasCause(checked);
        });
  }

  @Test
  void aTimeOutAroundAnEmitStrikesTheGeneratorAndNotTheReader() throws Exception {
    AsyncStream<String> stream =
        AsyncStream.generate(emit -> Async.timeout(ofMillis(1), () -> emit.accept("a")));
    inTask(
        () -> {
          note(stream.next());
          Async.sleep(ofMillis(3));
          assertThatThrownBy(stream::next).isInstanceOf(TimeoutException.class);
          note("unharmed");
        });
    assertThat(log).containsExactly("a@0", "unharmed@3");
  }

  @Test
  void manyReadersShareTheItemsOfManyEmitters() throws Exception {
    AsyncStream<Integer> stream =
        AsyncStream.generate(
            emit ->
                TaskGroup.run(
                    group -> {
                      for (int i = 0; i < 20; i++) {
                        IntStream share = IntStream.range(i * 50, i * 50 + 50);
                        group.spawn(() -> share.forEach(emit::accept));
                      }
                    }));
    List<Integer> got = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      Async.spawn(
          loop,
          () -> {
            for (Integer item = stream.next(); item != null; item = stream.next()) {
              got.add(item);
            }
            note("end");
          });
    }
    loop.runUntilIdle();
    assertThat(got).hasSize(1000).doesNotHaveDuplicates();
    assertThat(log).hasSize(30);
  }

  @Test
  void closeEndsTheWaitOfAReaderAndOfAnUncancellableEmit() throws Exception {
    AsyncStream<String> silent = AsyncStream.generate(emit -> new AsyncEvent().await());
    AsyncStream<String> stubborn =
        AsyncStream.generate(emit -> Async.uncancellable(() -> emit.accept("a")));
    inTask(
        () -> {
          Task<String> reader = Async.spawn(silent::next);
          Async.sleep(ofMillis(1));
          silent.close();
          assertThat(reader.await()).isNull();
          assertThat(stubborn.next()).isEqualTo("a");
          stubborn.close();
        });
  }

  @Test
  void misuseNamesItsCause() throws Exception {
    AsyncStream<String> nulls = AsyncStream.generate(emit -> emit.accept(null));
    assertThatThrownBy(nulls::next).hasMessageContaining("only inside a task");
    assertThatThrownBy(nulls::toPublisher).hasMessageContaining("No event loop");
    AtomicReference<AsyncStream<String>> own = new AtomicReference<>();
    own.set(AsyncStream.generate(emit -> own.get().close()));
    AtomicReference<Consumer<String>> escaped = new AtomicReference<>();
    inTask(
        () -> {
          assertThatThrownBy(nulls::next).hasMessageContaining("item is null");
          assertThatThrownBy(own.get()::next).hasMessageContaining("its own stream");
          assertThat(AsyncStream.<String>generate(escaped::set).next()).isNull();
          assertThatThrownBy(() -> escaped.get().accept("a")).hasMessageContaining("had ended");
        });
  }
}

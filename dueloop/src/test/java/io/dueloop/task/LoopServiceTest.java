package io.dueloop.task;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.testing.LogCapture;
import io.dueloop.testing.OnFastestKind;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@OnFastestKind
class LoopServiceTest {
  private final List<String> log = new CopyOnWriteArrayList<>();
  private final List<LoopFailure> failures = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> cleaning = new CompletableFuture<>();
  private final CompletableFuture<Boolean> mayEnd = new CompletableFuture<>();
  private final EventLoop.Builder builder;

  LoopServiceTest(TaskThreads threads) {
    builder =
        EventLoop.builder()
            .taskThreads(threads)
            .shutdownGrace(ofSeconds(30))
            .stallThreshold(ofHours(1))
            .exceptionHandler(failures::add);
  }

  @AfterEach
  void nothingElseWasReported() {
    assertThat(failures).isEmpty();
  }

  private List<Throwable> takeErrors() {
    List<Throwable> taken = failures.stream().map(LoopFailure::error).toList();
    failures.clear();
    return taken;
  }

  /** Serves until cancelled, and then cleans up until the test lets it end. */
  private void serve() throws Exception {
    try {
      Async.sleep(Timeout.NEVER);
    } finally {
      cleaning.complete(true);
      Async.await(mayEnd.copy());
      log.add("cleaned up");
    }
  }

  private void drainFor(Duration time) {
    try {
      Async.sleep(Timeout.NEVER);
    } finally {
      Async.sleep(time);
      log.add("drained at " + EventLoop.current().time() / 1_000_000_000);
    }
  }

  private static Future<Boolean> closeInBackground(LoopService service) {
    return Threads.inBackground(
        () -> {
          service.close();
          return service.loop().isClosed();
        });
  }

  @Test
  void whileMainCleansUpTheLoopIsOpenAndEveryCloserWaits() throws Exception {
    LoopService service = LoopService.start(builder, this::serve);
    CompletableFuture<Void> ended = service.ended();
    CompletableFuture<Void> other = Async.submit(service.loop(), () -> Async.sleep(ofHours(1)));
    List<Future<Boolean>> closers =
        Stream.generate(() -> closeInBackground(service)).limit(8).toList();
    cleaning.get(30, SECONDS);
    service.loop().stop();
    assertThat(Async.submit(service.loop(), () -> 42).get(30, SECONDS)).isEqualTo(42);
    assertThat(other).isNotDone();
    assertThat(ended).isNotDone();
    assertThat(closers).noneMatch(Future::isDone);
    mayEnd.complete(true);
    for (Future<Boolean> closer : closers) {
      assertThat(closer.get(30, SECONDS)).isTrue();
    }
    service.close();
    assertThat(ended).isCompleted();
    assertThat(other).isCancelled();
    assertThat(log).containsExactly("cleaned up");
  }

  @Test
  void mainGetsItsFirstStepHoweverSoonItIsClosed() {
    mayEnd.complete(true);
    for (int round = 1; round <= 50; round++) {
      LoopService service = LoopService.start(builder, this::serve);
      CompletableFuture<Void> ended = service.ended();
      service.close();
      assertThat(ended).isCompleted();
      assertThat(log).hasSize(round);
    }
  }

  @Test
  void aLongDrainHasTheWholeGrace() {
    LoopService.start(builder.clock(new VirtualClock()), () -> drainFor(ofSeconds(29))).close();
    assertThat(log).containsExactly("drained at 29");
  }

  @Test
  void soItHasInAsyncRunWhichThenClosesItsLoop() {
    EventLoop[] used = new EventLoop[1];
    Thread caller = Thread.currentThread();
    Action<RuntimeException> main =
        () -> {
          used[0] = EventLoop.current();
          used[0].callSoon(caller::interrupt);
          drainFor(ofSeconds(29));
        };
    assertThatThrownBy(() -> Async.run(builder.clock(new VirtualClock()), main))
        .isInstanceOf(CancelledError.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(log).containsExactly("drained at 29");
    assertThat(used[0].isClosed()).isTrue();
  }

  @Test
  void aDrainThatOutlastsTheGraceIsReportedAndCutShort() {
    LoopService service =
        LoopService.start(builder.clock(new VirtualClock()), () -> drainFor(ofSeconds(31)));
    service.close();
    assertThat(failures)
        .singleElement()
        .matches(f -> f.message().contains("ran out for task 'main'"));
    assertThat(takeErrors()).hasOnlyElementsOfType(TimeoutException.class);
    assertThat(log).isEmpty();
    assertThat(service.ended()).isDone();
    assertThat(service.loop().isClosed()).isTrue();
  }

  @Test
  void aFailureIsReportedAtOnceAndOnlyOnce() {
    for (Throwable error : List.of(new IOException("no port"), new AssertionError("a bug"))) {
      LoopService service =
          LoopService.start(
              builder,
              () -> {
                if (error instanceof Error bug) {
                  throw bug;
                }
                throw (Exception) error;
              });
      Threads.waitUntil(() -> !failures.isEmpty());
      service.close();
      assertThat(takeErrors()).containsExactly(error);
      assertThatThrownBy(service.ended()::get).cause().isSameAs(error);
    }
  }

  @Test
  void aFailedCleanUpIsHeardOnceAlsoIfTheLoopIsClosedDirectly() throws Exception {
    for (boolean directly : List.of(false, true)) {
      IOException error = new IOException("could not flush");
      CompletableFuture<Boolean> serving = new CompletableFuture<>();
      LoopService service =
          LoopService.start(
              builder,
              () -> {
                try {
                  serving.complete(true);
                  Async.sleep(Timeout.NEVER);
                } catch (CancelledError cancelled) {
                  throw error;
                }
              });
      serving.get(30, SECONDS);
      if (directly) {
        service.loop().close();
      }
      service.close();
      assertThat(takeErrors()).containsExactly(error);
      assertThatThrownBy(service.ended()::get).cause().isSameAs(error);
    }
  }

  @Test
  void theLoopOutlivesAMainThatReturns() throws Exception {
    try (LoopService service = LoopService.start(builder, () -> {})) {
      service.ended().get(30, SECONDS);
      assertThat(Async.submit(service.loop(), () -> 42).get(30, SECONDS)).isEqualTo(42);
    }
  }

  @Test
  void onTheLoopCloseIsRefusedAndStopShutsDown() throws Exception {
    mayEnd.complete(true);
    LoopService service = LoopService.start(builder, this::serve);
    assertThatThrownBy(() -> Async.submit(service.loop(), service::close).get(30, SECONDS))
        .cause()
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("stop()");
    service.loop().execute(service.loop()::stop);
    service.ended().get(30, SECONDS);
    Threads.waitUntil(service.loop()::isClosed);
    assertThat(log).containsExactly("cleaned up");
  }

  @Test
  void closingTheServiceAndItsLoopAtOnceEndsBoth() throws Exception {
    for (int round = 0; round < 50; round++) {
      LoopService service = LoopService.start(builder, () -> Async.sleep(Timeout.NEVER));
      Future<Boolean> closer = closeInBackground(service);
      service.loop().close();
      assertThat(closer.get(30, SECONDS)).isTrue();
      assertThat(service.ended()).isCompleted();
    }
  }

  @Test
  void anInterruptOfItsThreadIsReportedAndShutsDown() throws Exception {
    mayEnd.complete(true);
    LoopService service = LoopService.start(builder, this::serve);
    service.loop().execute(() -> Thread.currentThread().interrupt());
    service.ended().get(30, SECONDS);
    service.close();
    assertThat(takeErrors()).singleElement().isInstanceOf(InterruptedException.class);
    assertThat(log).containsExactly("cleaned up");
  }

  @Test
  void anErrorThatEndsTheRunEndsTheService() {
    LoopService service = LoopService.start(builder, () -> Async.sleep(Timeout.NEVER));
    InternalError error = new InternalError("fatal");
    service
        .loop()
        .execute(
            () -> {
              throw error;
            });
    assertThatThrownBy(() -> service.ended().get(30, SECONDS)).cause().isSameAs(error);
    service.close();
    assertThat(takeErrors()).containsExactly(error);
  }

  @Test
  void anInterruptedCloserStillWaits() {
    mayEnd.complete(true);
    LoopService service = LoopService.start(builder, this::serve);
    Thread.currentThread().interrupt();
    service.close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(log).containsExactly("cleaned up");
  }

  @Test
  void whatACallerDoesToEndedAffectsNobodyElse() throws Exception {
    mayEnd.complete(true);
    try (LoopService service = LoopService.start(builder, this::serve)) {
      service.ended().cancel(true);
      service.ended().complete(null);
      Async.submit(service.loop(), Async::yieldNow).get(30, SECONDS);
      assertThat(service.ended()).isNotDone();
      assertThat(cleaning).isNotDone();
    }
  }

  @Test
  void whatDependsOnEndedMayClose() throws Exception {
    LoopService service = LoopService.start(builder, () -> Async.await(mayEnd));
    CompletableFuture<Void> closed = service.ended().thenRun(service::close);
    mayEnd.complete(true);
    closed.get(30, SECONDS);
    assertThat(service.loop().isClosed()).isTrue();
  }

  @Test
  void closeGivesUpOnABlockedLoopAndNamesItsTasks() throws Exception {
    LoopService service =
        LoopService.start(
            builder.shutdownGrace(Duration.ZERO),
            () -> {
              cleaning.complete(true);
              mayEnd.join();
            });
    cleaning.get(30, SECONDS);
    try (LogCapture logged = new LogCapture()) {
      service.close();
      service.close();
      assertThat(logged.messages).singleElement().asString().contains("abandons", "task 'main'");
    } finally {
      mayEnd.complete(true);
    }
    assertThatThrownBy(service.ended()::get).cause().isInstanceOf(TimeoutException.class);
    Threads.waitUntil(service.loop()::isClosed);
  }
}

package io.dueloop;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a run ends on a thread that Dueloop started, where no caller sees it. */
@OnEachKind
class OwnThreadTest extends LoopFixture {
  private final List<Throwable> uncaught = new CopyOnWriteArrayList<>();

  OwnThreadTest(TaskThreads threads) {
    super(threads);
  }

  private Thread threadOf(EventLoop running) throws Exception {
    Thread thread = CompletableFuture.supplyAsync(Thread::currentThread, running).get(30, SECONDS);
    thread.setUncaughtExceptionHandler((dead, error) -> uncaught.add(error));
    return thread;
  }

  private static void throwFatal() {
    throw new OutOfMemoryError("made up");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aGroupsLoopThatDiesSaysSoAndClosesWhileTheOthersGoOn(boolean interrupt) throws Exception {
    List<LoopFailure> heard = new CopyOnWriteArrayList<>();
    try (LoopGroup group =
        LoopGroup.start(3, EventLoop.builder().taskThreads(threads).exceptionHandler(heard::add))) {
      EventLoop dying = group.loops().get(0);
      Thread thread = threadOf(dying);
      Future<?> sleeper = Async.submit(dying, () -> Async.sleep(Duration.ofHours(1)));
      Future<?> timer = dying.asScheduledExecutor().schedule(() -> {}, 1, HOURS);
      dying.execute(
          () -> {
            dying.execute(() -> log.add("accepted"));
            if (interrupt) {
              thread.interrupt();
            } else {
              throwFatal();
            }
          });
      thread.join();

      assertThat(dying.isClosed()).isTrue();
      assertThat(log).containsExactly("accepted");
      assertThat(List.of(sleeper, timer)).allMatch(Future::isCancelled);
      assertThatThrownBy(() -> dying.execute(() -> {}))
          .isInstanceOf(RejectedExecutionException.class);
      assertThat(heard).hasSize(1);
      assertThat(heard.get(0).message()).contains("Closing", dying.name());
      assertThat(heard.get(0).error())
          .isInstanceOf(interrupt ? InterruptedException.class : OutOfMemoryError.class);
      assertThat(Stream.generate(group::next).limit(6).map(group.loops()::indexOf))
          .containsExactlyInAnyOrder(1, 1, 1, 2, 2, 2);
      assertThat(threadOf(group.next()).isAlive()).isTrue();
    }
  }

  @Test
  void aGroupGivesNoTurnToALoopThatWasStopped() {
    try (LoopGroup group = LoopGroup.start(2, EventLoop.builder())) {
      EventLoop stopped = group.loops().get(0);
      stopped.stop();
      Threads.waitUntil(() -> !stopped.isRunning());
      assertThat(Stream.generate(group::next).limit(4)).containsOnly(group.loops().get(1));
    }
  }

  @Test
  void aStartedLoopClosesAfterAFatalErrorAndFurtherOnesStrandNoHandOff() throws Exception {
    EventLoop real = realLoop().start();
    Thread thread = threadOf(real);
    real.execute(
        () -> {
          for (int i = 0; i < 5; i++) {
            real.execute(OwnThreadTest::throwFatal);
          }
          real.execute(() -> log.add("last"));
        });
    thread.join();
    assertThat(log).containsExactly("last");
    assertThat(real.isClosed()).isTrue();
    assertThat(takeFailures()).hasSize(1);
    assertThat(uncaught).singleElement().isInstanceOf(OutOfMemoryError.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStartedLoopMayRunAgainAfterAStopOrAReportedInterrupt(boolean interrupt) throws Exception {
    EventLoop real = realLoop().start();
    Thread thread = threadOf(real);
    if (interrupt) {
      thread.interrupt();
    } else {
      real.stop();
    }
    thread.join();
    assertThat(takeFailures()).hasSize(interrupt ? 1 : 0);
    CompletableFuture<String> between = CompletableFuture.supplyAsync(() -> "ran", real);
    real.start();
    assertThat(between.get(30, SECONDS)).isEqualTo("ran");
  }

  @Test
  void theViewClearsAnInterruptThatItsWorkLeavesOnOurThread() throws Exception {
    EventLoop real = realLoop().start();
    ScheduledExecutorService view = real.asScheduledExecutor();
    Async.submit(real, Async::yieldNow).get(30, SECONDS);
    view.submit(() -> Thread.currentThread().interrupt()).get(30, SECONDS);
    Async.submit(real, Async::yieldNow).get(30, SECONDS);
    assertThat(view.submit(Thread::interrupted).get(30, SECONDS)).isFalse();
  }

  @Test
  void onABorrowedThreadThatInterruptStopsTheRun() {
    loop.asScheduledExecutor().execute(() -> Thread.currentThread().interrupt());
    loop.runForever();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void anInterruptedCallerOfCloseWaitsAndKeepsItsFlag() {
    EventLoop real = realLoop().start();
    real.execute(() -> Threads.block(20));
    Thread.currentThread().interrupt();
    assertThat(real.close(Duration.ofSeconds(30))).isTrue();
    assertThat(Thread.interrupted()).isTrue();
  }
}

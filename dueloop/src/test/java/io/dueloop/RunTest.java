package io.dueloop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class RunTest extends LoopFixture {
  @Test
  void everyWayOfSchedulingKeepsItsPlace() {
    Runnable scheduleAll =
        () -> {
          loop.callSoon(noting("a"));
          loop.execute(noting("b"));
          loop.callSoonThreadsafe(noting("c"));
          loop.callSoon(noting("d"));
        };
    scheduleAll.run();
    loop.callSoon(scheduleAll);
    loop.runUntilIdle();
    assertThat(log).containsExactly("a@0", "b@0", "c@0", "d@0", "a@0", "b@0", "c@0", "d@0");
  }

  @Test
  void runOnceNeverWaitsOrJumps() {
    loop.callLater(ofMillis(1), noting("timer"));
    loop.callSoon(() -> loop.callSoon(noting("follow-up")));
    loop.runOnce();
    assertThat(log).isEmpty();
    loop.runOnce();
    loop.runOnce();
    assertThat(log).containsExactly("follow-up@0");
  }

  @Test
  void runForTakesWhatIsDueAtItsEndWithTheFollowUps() {
    loop.callLater(
        ofMillis(5), () -> loop.callSoon(() -> loop.callLater(Duration.ZERO, noting("last"))));
    loop.callAt(5_000_001, noting("next"));
    loop.runFor(ofMillis(5));
    assertThat(log).containsExactly("last@5");
    loop.runFor(ofMillis(5));
    assertThat(loop.time()).isEqualTo(10_000_000);
  }

  @Test
  void runForInVirtualTimeTakesALongChainOfFollowUpsWhole() {
    CompletableFuture<Void> first = new CompletableFuture<>();
    CompletableFuture<Void> last = first;
    for (int i = 0; i < 10_000; i++) {
      last = last.thenRunAsync(() -> {}, loop);
    }
    loop.callLater(ofHours(1), () -> first.complete(null));
    loop.runFor(ofHours(1));
    assertThat(last).isCompleted();
  }

  @Test
  void virtualTimeJumpsAsOftenAsAllowedAndWaitsForNoPeerThatIsNotThere() {
    clock.maxJumps(2).waitBeforeJump(ofHours(1));
    loop.callEvery(ofMillis(1), noting("tick"));
    assertThatThrownBy(loop::runUntilIdle).hasMessageContaining("limit of 2 jumps");
    assertThat(log).containsExactly("tick@1", "tick@2");
  }

  @Test
  void runForEndsDespiteAnEndlessChain() {
    EventLoop real = realLoop();
    real.callSoon(
        new Runnable() {
          @Override
          public void run() {
            real.callSoon(this);
          }
        });
    real.runFor(ofMillis(1));
    assertThat(real.stats().backlog()).isEqualTo(1);
  }

  @Test
  void anInterruptActsAsAStopAndLeavesTheFlag() throws Exception {
    EventLoop real = realLoop();
    CompletableFuture<Thread> runner = new CompletableFuture<>();
    real.callSoon(() -> runner.complete(Thread.currentThread()));
    Future<Boolean> flag =
        Threads.inBackground(
            () -> {
              real.runForever();
              return Thread.currentThread().isInterrupted();
            });
    runner.get().interrupt();
    assertThat(flag.get()).isTrue();
    assertThat(real.isRunning()).isFalse();
  }

  @Test
  void startHandsTheLoopOverBeforeReturning() throws Exception {
    EventLoop real = build(EventLoop.builder().name("game"));
    Threads.inBackground(real::start).get();
    assertThat(real.isRunning()).isTrue();
    assertThatThrownBy(() -> real.callSoon(() -> {})).isInstanceOf(IllegalStateException.class);
    Supplier<List<Object>> facts =
        () -> {
          Thread thread = Thread.currentThread();
          return List.of(thread.getName(), thread.isDaemon(), real.inLoop(), EventLoop.current());
        };
    assertThat(CompletableFuture.supplyAsync(facts, real).get())
        .containsExactly("game", false, true, real);
    assertThat(real.inLoop()).isFalse();
  }

  @Test
  void statsShowTheBacklogOfABlockedLoop() throws Exception {
    EventLoop real = realLoop();
    CompletableFuture<Boolean> blocked = new CompletableFuture<>();
    CompletableFuture<Boolean> release = new CompletableFuture<>();
    real.callLater(ofHours(1), () -> {});
    real.callSoon(() -> log.add("" + (blocked.complete(true) && release.join())));
    real.callSoon(() -> {});
    real.start();
    blocked.get();
    real.execute(() -> {});
    LoopStats stats = real.stats();
    release.complete(true);
    assertThat(List.of(stats.backlog(), stats.pendingTimers(), stats.iterations()))
        .isEqualTo(List.of(2, 1, 1L));
  }
}

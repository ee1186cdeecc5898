package io.dueloop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** What the executor view does beyond the JDK's contract. */
class ExecutorViewTest extends LoopFixture {
  private final ScheduledExecutorService executor = loop.asScheduledExecutor();

  @Test
  void aFixedRateCatchesUpAndAFixedDelayDoesNot() {
    Runnable slowAtFirst =
        () -> {
          note("run");
          clock.advance(ofMillis(log.size() % 4 == 1 ? 25 : 0));
        };
    Future<?> rate = executor.scheduleAtFixedRate(slowAtFirst, 0, 10, MILLISECONDS);
    loop.runFor(ofMillis(30));
    rate.cancel(true);
    ScheduledFuture<?> delay = executor.scheduleWithFixedDelay(slowAtFirst, 70, 10, MILLISECONDS);
    loop.runFor(ofMillis(116));
    assertThat(log)
        .containsExactly("run@0", "run@25", "run@25", "run@30", "run@100", "run@135", "run@145");
    assertThat(delay.getDelay(MILLISECONDS)).isEqualTo(9);
  }

  @Test
  void waitingOnTheLoopThrowsInsteadOfHanging() throws Exception {
    List<Callable<Integer>> work = List.of(() -> 1);
    Future<Integer> future = executor.schedule(() -> 1, 1, SECONDS);
    List<ThrowingCallable> waits =
        List.of(
            future::get,
            () -> future.get(1, HOURS),
            () -> executor.invokeAll(work),
            () -> executor.invokeAny(work),
            () -> executor.invokeAny(work, 1, HOURS),
            () -> executor.awaitTermination(1, HOURS));
    inTask(
        () -> {
          waits.forEach(
              wait ->
                  assertThatIllegalStateException()
                      .isThrownBy(wait)
                      .withMessageContaining("would block"));
          Async.sleep(ofSeconds(2));
          assertThat(future.get()).isEqualTo(1);
        });
  }

  @Test
  void shuttingOneViewDownSparesTheLoopAndOtherViews() {
    executor.schedule(noting("dropped"), 1, SECONDS);
    loop.asScheduledExecutor().schedule(noting("other"), 2, SECONDS);
    loop.runOnce();
    executor.shutdownNow();
    loop.runOnce();
    assertThat(loop.stats().pendingTimers()).isEqualTo(1);
    loop.runUntilIdle();
    assertThat(log).containsExactly("other@2000");
  }

  @Test
  void closingTheLoopRunsWhatIsDueCancelsTheRestAndTerminates() throws Exception {
    Future<?> set = executor.schedule(noting("set"), 1, SECONDS);
    loop.runOnce();
    Future<?> handedOver = executor.scheduleAtFixedRate(noting("handed over"), 1, 1, SECONDS);
    executor.execute(() -> loop.execute(noting("follow-up")));
    executor.execute(noting("now"));
    loop.execute(noting("the loop's"));
    Future<Boolean> idle =
        Threads.inBackground(() -> loop.asScheduledExecutor().awaitTermination(30, SECONDS));
    loop.close();
    assertThat(log).containsExactly("now@0", "the loop's@0", "follow-up@0");
    assertThat(
            List.of(
                set.isCancelled(), handedOver.isCancelled(), executor.isTerminated(), idle.get()))
        .containsOnly(true);
  }

  @Test
  void onlyAFailureWithNoFutureIsReported() {
    Runnable failing =
        () -> {
          throw new ArithmeticException();
        };
    executor.submit(failing);
    executor.execute(failing);
    loop.runUntilIdle();
    assertThat(takeFailures())
        .singleElement()
        .extracting(LoopFailure::message)
        .asString()
        .contains("a lambda in " + getClass().getName());
  }

  @Test
  void failsafeRetriesInVirtualTime() {
    RetryPolicy<Object> policy =
        RetryPolicy.builder().withBackoff(ofMinutes(1), ofHours(1)).withMaxAttempts(5).build();
    CompletableFuture<String> result =
        Failsafe.with(policy)
            .with(executor)
            .getAsync(
                () -> {
                  note("try");
                  if (log.size() < 4) {
                    throw new IOException("not yet");
                  }
                  return "done";
                });
    loop.runUntilIdle();
    assertThat(result).isCompletedWithValue("done");
    assertThat(log).containsExactly("try@0", "try@60000", "try@180000", "try@420000");
  }

  @Test
  void reactorTicksAndTimesOutInVirtualTime() {
    Scheduler scheduler = Schedulers.fromExecutorService(executor);
    Flux.interval(ofHours(1), scheduler)
        .take(2)
        .concatWith(Flux.never())
        .timeout(ofHours(3), scheduler)
        .subscribe(this::note, error -> note(error.getClass().getSimpleName()));
    loop.runUntilIdle();
    assertThat(log).containsExactly("0@3600000", "1@7200000", "TimeoutException@18000000");
  }

  /** The JDK's executor may instead accept such work and drop it. */
  @Test
  void whateverThreadsSubmitDuringAShutdownIsRefusedOrRunsOnce() throws Exception {
    ScheduledExecutorService real = realLoop().start().asScheduledExecutor();
    AtomicInteger ran = new AtomicInteger();
    AtomicInteger accepted = new AtomicInteger();
    Callable<Boolean> submit =
        () -> {
          try {
            for (int i = 0; i < 20_000; i++) {
              real.schedule(ran::incrementAndGet, i % 3, MILLISECONDS);
              accepted.incrementAndGet();
            }
          } catch (RejectedExecutionException refused) {
            return false;
          }
          return true;
        };
    List<Future<Boolean>> threads =
        List.of(Threads.inBackground(submit), Threads.inBackground(submit));
    Threads.waitUntil(() -> ran.get() > 0);
    real.shutdown();
    for (Future<Boolean> thread : threads) {
      thread.get();
    }
    assertThat(real.awaitTermination(30, SECONDS)).isTrue();
    assertThat(ran).hasValue(accepted.get());
  }
}

package io.dueloop;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** One contract, held against the JDK's executor and against ours. */
@ParameterizedClass(name = "{0}")
@ValueSource(strings = {"JDK", "Dueloop"})
class ExecutorContractTest {
  private final EventLoop loop = EventLoop.create().start();
  private final ScheduledExecutorService executor;
  private final List<Object> log = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> release = new CompletableFuture<>();

  ExecutorContractTest(String whose) {
    executor =
        whose.equals("JDK") ? new ScheduledThreadPoolExecutor(1) : loop.asScheduledExecutor();
  }

  @AfterEach
  void close() {
    release.complete(true);
    executor.shutdownNow();
    loop.close();
  }

  /** Returns once the executor's thread is held, until {@link #release}. */
  private Future<?> hold() {
    CompletableFuture<Boolean> held = new CompletableFuture<>();
    Future<?> future = executor.submit(() -> held.complete(true) && release.join());
    held.join();
    return future;
  }

  private static Object fail() throws IOException {
    throw new IOException("failed");
  }

  @Test
  void aFutureHasTheResultOrTheException() throws Exception {
    assertThat(executor.submit(() -> 1).get()).isEqualTo(1);
    assertThat(executor.submit(() -> {}, "given").get()).isEqualTo("given");
    assertThat(executor.submit(() -> {}).get()).isNull();
    assertThatThrownBy(executor.submit(ExecutorContractTest::fail)::get)
        .isInstanceOf(ExecutionException.class)
        .hasCauseInstanceOf(IOException.class);
  }

  @Test
  void workRunsByItsTimeAndNeverEarly() throws Exception {
    hold();
    long before = System.nanoTime();
    executor.execute(() -> log.add(1));
    executor.schedule(() -> log.add(2), -5, SECONDS);
    executor.submit(() -> log.add(3));
    Future<Long> last =
        executor.schedule(() -> log.add(4) ? System.nanoTime() : 0, 30, MILLISECONDS);
    release.complete(true);
    assertThat(last.get() - before).isGreaterThanOrEqualTo(30_000_000);
    assertThat(log).containsExactly(1, 2, 3, 4);
  }

  @Test
  void delaysCountDownAndCompare() {
    ScheduledFuture<?> never = executor.schedule(() -> {}, Long.MAX_VALUE, HOURS);
    ScheduledFuture<?> hour = executor.schedule(() -> {}, 1, HOURS);
    assertThat(hour.getDelay(SECONDS)).isBetween(3_500L, 3_599L);
    assertThat(never.getDelay(HOURS)).isGreaterThan(100_000);
    assertThat(List.of(hour.compareTo(never), never.compareTo(hour))).containsExactly(-1, 1);
    assertThatThrownBy(() -> hour.get(1, MILLISECONDS)).isInstanceOf(TimeoutException.class);
  }

  @Test
  void cancelledWorkNeverRunsAndFinishedWorkCannotBeCancelled() throws Exception {
    hold();
    Future<?> cancelled = executor.submit(() -> log.add("ran"));
    Future<?> finished = executor.submit(() -> {});
    assertThat(cancelled.cancel(true)).isTrue();
    release.complete(true);
    finished.get();
    assertThat(finished.cancel(true)).isFalse();
    assertThatThrownBy(cancelled::get).isInstanceOf(CancellationException.class);
    assertThat(log).isEmpty();
  }

  @Test
  void workThatIsCancelledWhileItRunsHoldsUpTermination() throws Exception {
    assertThat(hold().cancel(true)).isTrue();
    executor.shutdown();
    assertThat(executor.awaitTermination(10, MILLISECONDS)).isFalse();
    release.complete(true);
    assertThat(executor.awaitTermination(30, SECONDS)).isTrue();
  }

  @Test
  void periodicWorkEndsWithItsFirstException() {
    Runnable work = () -> log.add(1 / (log.size() % 4 == 3 && log.add(0) ? 0 : 1));
    assertThatThrownBy(executor.scheduleAtFixedRate(work, 0, 1, MILLISECONDS)::get)
        .hasCauseInstanceOf(ArithmeticException.class);
    assertThatThrownBy(executor.scheduleWithFixedDelay(work, 1, 1, MILLISECONDS)::get)
        .hasCauseInstanceOf(ArithmeticException.class);
    assertThat(log).containsExactly(1, 1, 1, 0, 1, 1, 1, 0);
  }

  @Test
  void shutdownRunsDelayedWorkButNoMorePeriodicWork() throws Exception {
    hold();
    Future<?> periodic = executor.scheduleAtFixedRate(() -> log.add("periodic"), 1, 1, HOURS);
    executor.schedule(() -> log.add("delayed"), 10, MILLISECONDS);
    Future<?> far = executor.schedule(() -> log.add("far"), 1, HOURS);
    far.cancel(false);
    executor.shutdown();
    assertThat(List.of(executor.isShutdown(), executor.isTerminated(), periodic.isCancelled()))
        .containsExactly(true, false, true);
    assertThatThrownBy(() -> executor.execute(() -> {}))
        .isInstanceOf(RejectedExecutionException.class);
    release.complete(true);
    assertThat(executor.awaitTermination(30, SECONDS)).isTrue();
    assertThat(log).containsExactly("delayed");
  }

  @Test
  void shutdownNowReturnsWhatNeverBegan() throws Exception {
    hold();
    Object soon = executor.submit(() -> log.add("soon"));
    Object later = executor.schedule(() -> log.add("later"), 1, HOURS);
    assertThat(new ArrayList<Object>(executor.shutdownNow()))
        .containsExactlyInAnyOrder(soon, later);
    release.complete(true);
    assertThat(executor.awaitTermination(30, SECONDS)).isTrue();
    assertThat(log).isEmpty();
  }

  @Test
  void invokeAllAndInvokeAny() throws Exception {
    List<Callable<Object>> work = List.of(ExecutorContractTest::fail, () -> 2);
    List<Future<Object>> all = executor.invokeAll(work);
    assertThatThrownBy(all.get(0)::get).hasCauseInstanceOf(IOException.class);
    assertThat(all.get(1).get()).isEqualTo(2);
    assertThat(executor.invokeAny(work)).isEqualTo(2);
    assertThatThrownBy(() -> executor.invokeAny(work.subList(0, 1)))
        .hasCauseInstanceOf(IOException.class);
  }

  @Test
  void aTimeLimitOnInvokingCancelsTheWorkAndTheExecutorGoesOn() throws Exception {
    List<Callable<Boolean>> work = List.of(release::join, release::join);
    assertThat(executor.invokeAll(work, 30, MILLISECONDS)).allMatch(Future::isCancelled);
    assertThatThrownBy(() -> executor.invokeAny(work, 1, MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    release.complete(true);
    assertThat(executor.schedule(() -> 1, 5, MILLISECONDS).get(30, SECONDS)).isEqualTo(1);
  }

  @Test
  void badArgumentsAreRefused() {
    assertThatThrownBy(() -> executor.execute(null)).isInstanceOf(NullPointerException.class);
    assertThatThrownBy(() -> executor.schedule(() -> 1, 1, null))
        .isInstanceOf(NullPointerException.class);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> executor.scheduleAtFixedRate(() -> {}, 0, 0, SECONDS));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> executor.scheduleWithFixedDelay(() -> {}, 0, -1, SECONDS));
  }
}

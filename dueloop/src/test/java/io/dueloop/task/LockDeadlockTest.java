package io.dueloop.task;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnFastestKind;
import io.dueloop.testing.Threads;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A task suspends with one of the JDK's locks held, and the loop then blocks on that lock. */
@OnFastestKind
class LockDeadlockTest extends LoopFixture {
  enum Kind {
    MONITOR,
    LOCK,
    FAIR_LOCK
  }

  private final Object monitor = new Object();
  private final ReentrantLock unfair = new ReentrantLock();
  private final ReentrantLock fair = new ReentrantLock(true);

  LockDeadlockTest(TaskThreads threads) {
    super(threads);
  }

  /** Before Java 25, the JVM does not tell which monitors a virtual thread holds. */
  private void assumeVisible(Kind kind) {
    assumeTrue(
        kind != Kind.MONITOR
            || threads == TaskThreads.PLATFORM
            || Runtime.version().feature() >= 25);
  }

  private void holding(Kind kind, Runnable body) {
    if (kind == Kind.MONITOR) {
      synchronized (monitor) {
        body.run();
      }
      return;
    }
    ReentrantLock lock = kind == Kind.LOCK ? unfair : fair;
    lock.lock();
    try {
      body.run();
    } finally {
      lock.unlock();
    }
  }

  private void sleepIn(Kind kind) {
    holding(kind, () -> Async.sleep(ofHours(1)));
  }

  private void need(Kind kind) {
    holding(kind, noting("locked"));
  }

  @ParameterizedTest
  @EnumSource(names = {"MONITOR", "LOCK"})
  void theAwaitFailsWithBothTasksLinesAndTheLoopGoesOn(Kind kind) {
    assumeVisible(kind);
    Task<?> owner = Async.spawn(loop, "owner", () -> sleepIn(kind));
    Async.spawn(loop, "other", () -> need(kind));
    loop.callLater(ofSeconds(1), noting("later"));
    loop.runUntilIdle();
    assertThat(owner.exceptionNow())
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("'owner'", "'other'", ".sleepIn(", ".need(", "AsyncLock");
    assertThat(log).containsExactly("locked@0", "later@1000");
  }

  @ParameterizedTest
  @EnumSource(names = {"MONITOR", "LOCK"})
  void aCallbackIsFreedEvenFromATaskWhoseNextStepIsQueued(Kind kind) {
    assumeVisible(kind);
    Task<?> owner = Async.spawn(loop, () -> holding(kind, Async::yieldNow));
    loop.callSoon(() -> need(kind));
    loop.runUntilIdle();
    assertThat(owner.exceptionNow()).hasMessageContaining("a callback is blocked on");
    assertThat(log).containsExactly("locked@0");
  }

  @Test
  void aTaskThatAwaitsAgainInsideTheLockFailsAgainAndMayGoOnOutside() {
    Runnable twice =
        () -> {
          assertThatIllegalStateException().isThrownBy(() -> Async.sleep(ofHours(1)));
          Async.sleep(ofHours(1));
        };
    Async.spawn(
        loop,
        () -> {
          assertThatIllegalStateException().isThrownBy(() -> holding(Kind.LOCK, twice));
          Async.sleep(ofSeconds(1));
          note("went on");
        });
    Async.spawn(loop, () -> need(Kind.LOCK));
    loop.runUntilIdle();
    assertThat(log).containsExactly("locked@0", "went on@1000");
  }

  @Test
  void theFreedTaskUsesTheLoopOnlyAfterTheStepThatFreedIt() {
    CountDownLatch freed = new CountDownLatch(1);
    Async.spawn(
        loop,
        () -> {
          assertThatIllegalStateException().isThrownBy(() -> sleepIn(Kind.LOCK));
          freed.await();
          loop.callSoon(noting("owner"));
        });
    Async.spawn(
        loop,
        () -> {
          holding(Kind.LOCK, freed::countDown);
          loop.callSoon(noting("other"));
        });
    loop.runUntilIdle();
    assertThat(log).containsExactly("owner@0", "other@0");
  }

  @Test
  void aTaskThatTakesTheLockAgainAtOnceDoesNotHangEither() {
    Async.spawn(
        loop,
        () -> {
          assertThatIllegalStateException().isThrownBy(() -> sleepIn(Kind.FAIR_LOCK));
          need(Kind.FAIR_LOCK);
        });
    Task<?> other = Async.spawn(loop, "other", () -> sleepIn(Kind.FAIR_LOCK));
    loop.runUntilIdle();
    assertThat(other.exceptionNow()).hasMessageContaining("holds a lock");
    assertThat(log).containsExactly("locked@0");
  }

  @Test
  void aPermitThatWasOnItsWayToTheFailedAwaitIsNotLost() {
    AsyncSemaphore permits = new AsyncSemaphore(0);
    Task<?> owner = Async.spawn(loop, () -> holding(Kind.LOCK, permits::acquire));
    Async.spawn(
        loop,
        () -> {
          permits.release();
          need(Kind.LOCK);
          note(permits.tryAcquire());
        });
    loop.runUntilIdle();
    assertThat(owner.exceptionNow()).hasMessageContaining("holds a lock");
    assertThat(log).containsExactly("locked@0", "true@0");
  }

  @Test
  void theChildrenOfAGroupWhoseWaitFailedAreStillHeard() {
    RuntimeException error = new RuntimeException("boom");
    Action<Exception> child =
        () -> {
          need(Kind.LOCK);
          throw error;
        };
    Async.spawn(
        loop,
        () -> {
          assertThatIllegalStateException()
              .isThrownBy(() -> holding(Kind.LOCK, () -> TaskGroup.run(g -> g.spawn(child))));
          Async.sleep(ofSeconds(1));
        });
    loop.runUntilIdle();
    loop.close();
    assertThat(takeFailures()).extracting(LoopFailure::error).containsExactly(error);
  }

  @Test
  void theDeadlockMayPassThroughAnotherThread() throws Exception {
    Task<?> owner = Async.spawn(loop, () -> sleepIn(Kind.LOCK));
    loop.runOnce();
    Future<?> between =
        Threads.inBackground(
            Executors.callable(() -> holding(Kind.FAIR_LOCK, () -> holding(Kind.LOCK, () -> {}))));
    Threads.waitUntil(unfair::hasQueuedThreads);
    loop.callSoon(() -> need(Kind.FAIR_LOCK));
    loop.runUntilIdle();
    between.get();
    assertThat(owner.exceptionNow()).hasMessageContaining("holds a lock");
  }

  @Test
  void aLockThatAnotherThreadHoldsForLongFailsNobody() throws Exception {
    Task<?> bystander = Async.spawn(loop, () -> sleepIn(Kind.LOCK));
    Runnable untilTheStall = () -> Threads.waitUntil(() -> loop.stats().stalls() > 0);
    Future<?> outside =
        Threads.inBackground(Executors.callable(() -> holding(Kind.FAIR_LOCK, untilTheStall)));
    Threads.waitUntil(fair::isLocked);
    Async.spawn(loop, () -> need(Kind.FAIR_LOCK));
    loop.runUntilIdle();
    outside.get();
    assertThat(bystander.resultNow()).isNull();
  }

  @Test
  void debugModeRefusesTheAwaitInAMonitorAtOnce() {
    assumeTrue(threads == TaskThreads.PLATFORM || TaskThreads.CARRIED.isAvailable());
    EventLoop debug = build(EventLoop.builder().clock(new VirtualClock()).debug(true));
    Async.run(
        debug,
        () -> {
          assertThatIllegalStateException()
              .isThrownBy(() -> sleepIn(Kind.MONITOR))
              .withMessageContainingAll("task 'main'", "synchronized", "AsyncLock");
          Async.sleep(ofSeconds(1));
        });
    assertThat(debug.time()).isEqualTo(ofSeconds(1).toNanos());
  }

  @Test
  void anAwaitInAClassInitializerFailsOnceAnotherTaskNeedsTheClass() throws Exception {
    assumeTrue(threads != TaskThreads.VIRTUAL || Runtime.getRuntime().availableProcessors() > 1);
    assertThat(ChildJvm.run(Initializing.class, threads, false))
        .containsPattern("refused: .*class initializer");
  }

  @Test
  void debugModeRefusesItAtOnce() throws Exception {
    assertThat(ChildJvm.run(Initializing.class, threads, true))
        .contains("refused: task 'first' cannot await inside a class initializer");
  }

  /** A class is initialized once, so this needs a JVM of its own. */
  static final class Initializing {
    private Initializing() {}

    private static final class Slow {
      static final String OUTCOME = sleep();
    }

    private static String sleep() {
      try {
        Async.sleep(ofHours(1));
        return "slept";
      } catch (IllegalStateException e) {
        return "refused: " + e.getMessage();
      }
    }

    public static void main(String[] args) throws Exception {
      Body<String, RuntimeException> use = () -> Slow.OUTCOME;
      List<String> outcomes =
          Async.run(
              EventLoop.builder()
                  .taskThreads(TaskThreads.valueOf(args[0]))
                  .debug(Boolean.parseBoolean(args[1])),
              () -> Async.gather(List.of(Async.spawn("first", use), Async.spawn(use))));
      System.out.println(outcomes.get(1));
    }
  }
}

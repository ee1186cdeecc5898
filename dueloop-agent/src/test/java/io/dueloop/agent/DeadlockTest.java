package io.dueloop.agent;

import static io.dueloop.sim.Fault.Kind.KILL;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a run says of threads that cannot go on, and what it must not mistake for that. */
class DeadlockTest extends AgentFixture {
  private static final Object CONTENDED = new Object();

  private static final class Ledger {
    boolean plain;
    volatile boolean published;

    synchronized void inMonitor(Runnable body) {
      body.run();
    }
  }

  private static void locked(ReentrantLock lock, Runnable body) {
    lock.lock();
    try {
      body.run();
    } finally {
      lock.unlock();
    }
  }

  private static void nap() {
    LockSupport.parkNanos(10_000_000);
  }

  private static void cross(String name, Consumer<Runnable> outer, Consumer<Runnable> inner) {
    Runnable both =
        () -> {
          nap();
          inner.accept(() -> {});
        };
    new Thread(() -> outer.accept(both), name).start();
  }

  @Test
  void aCycleFailsSoonWhileTimersTickAndTellsWhoHoldsWhat() {
    Simulation.Scenario scenario =
        sim ->
            sim.host(
                "bank",
                host -> {
                  Ledger ledger = new Ledger();
                  ReentrantLock lock = new ReentrantLock();
                  var unused =
                      Executors.newScheduledThreadPool(1)
                          .scheduleAtFixedRate(() -> {}, 1, 1, SECONDS);
                  cross("left", ledger::inMonitor, body -> locked(lock, body));
                  cross("right", body -> locked(lock, body), ledger::inMonitor);
                });
    SimulationFailure failure = failure(1, scenario);
    assertThat(failure)
        .hasMessageContainingAll(
            "Deadlock: threads wait for each other's locks, at 0.01",
            "On host 'bank', thread 'left': WAITING",
            "waits for a ReentrantLock, held by 'right'",
            "waits for the monitor of a " + Ledger.class.getName() + ", held by 'left'",
            "Ledger.inMonitor(DeadlockTest.java:")
        .hasMessageNotContaining("agent.internal");
    assertThatThrownBy(() -> Simulation.replay(failure.token(), scenario))
        .hasMessageContaining(failure.token());
  }

  @Test
  void aCycleOfMonitorsThatOutliveTheRunLeavesThemFree() {
    Ledger first = new Ledger();
    Ledger second = new Ledger();
    Simulation.Program main =
        host -> {
          cross("left", first::inMonitor, second::inMonitor);
          cross("right", second::inMonitor, first::inMonitor);
        };
    assertThat(failure(1, sim -> sim.host("bank", main)))
        .hasMessageStartingWith("Deadlock")
        .hasMessageContainingAll("'left': BLOCKED", "'right': BLOCKED", "held by 'right'");
    onAHost(host -> first.inMonitor(() -> second.inMonitor(() -> {})));
  }

  private static final class Late {
    static final Object LOCK = CONTENDED;

    static {
      synchronized (LOCK) {
        LOCK.notifyAll();
      }
    }
  }

  @Test
  @Tag("slow")
  void aMonitorThatIsContendedInAStaticInitializerIsNamed() {
    Simulation.Program main =
        host -> {
          new Thread(
                  () -> {
                    synchronized (CONTENDED) {
                      nap();
                    }
                  })
              .start();
          Thread.sleep(1);
          assertThat(Late.LOCK).isNotNull();
        };
    assertThat(failure(1, sim -> sim.client("app", main)))
        .hasMessageContainingAll("blocked for 1 s", "in a static initializer", "Late.<clinit>");
  }

  @Test
  void aRunWithNothingLeftShowsEachThreadAndFoldsEqualOnes() {
    Simulation.Program main =
        host -> {
          CountDownLatch never = new CountDownLatch(1);
          var pool = Executors.newFixedThreadPool(3);
          for (int i = 0; i < 3; i++) {
            pool.execute(() -> {});
          }
          never.await();
        };
    assertThat(failure(1, sim -> sim.client("app", main)))
        .hasMessageContainingAll(
            "3 threads 'pool-1-thread-1', ", "waits for a CountDownLatch", "CountDownLatch.await")
        .hasMessageNotContaining("not simulated");
  }

  @Test
  void aCrashLeavesNoLockHeldAndNoDeadThreadInItsQueue() {
    for (boolean sleeps : List.of(false, true)) {
      Simulation.explore(
          8,
          sim -> {
            Ledger ledger = new Ledger();
            ReentrantLock lock = new ReentrantLock();
            Runnable work = sleeps ? DeadlockTest::nap : Thread::yield;
            Runnable turns =
                () -> {
                  for (int i = 0; i < 10; i++) {
                    ledger.inMonitor(work);
                    locked(lock, work);
                  }
                };
            SimHost server =
                sim.host(
                    "server",
                    host -> {
                      new Thread(turns).start();
                      new Thread(turns).start();
                    });
            sim.inject(Fault.of(KILL, server).at(ofMillis(sleeps ? 25 : 1)).lasting(ofSeconds(1)));
            sim.client("app", host -> turns.run());
          });
    }
  }

  @Test
  void aQueueThatOutlivesTheRunsKeepsNoWaiterOfAnEarlierOne() {
    BlockingQueue<String> shared = new LinkedBlockingQueue<>();
    onAHost(
        host -> {
          var pool = Executors.newCachedThreadPool();
          var taken = pool.submit(shared::take);
          Thread.sleep(10);
          var unused = pool.submit(shared::take);
          Thread.sleep(10);
          shared.add("one");
          assertThat(taken.get()).isEqualTo("one");
        });
  }

  @Test
  @SuppressWarnings("LoopConditionChecker")
  void aSpinOnAPlainFieldIsNamedAndOneOnAVolatileFieldEnds() {
    Simulation.Program main =
        host -> {
          Ledger ledger = new Ledger();
          new Thread(() -> ledger.published = true).start();
          while (!ledger.published) {}
          while (!ledger.plain) {}
        };
    assertThat(failure(1, sim -> sim.client("app", main)))
        .hasMessageContainingAll("spins on a plain field", "Ledger.plain");
  }

  @Test
  void aShareOfLaterSeedsRunsTwice() {
    AtomicInteger runs = new AtomicInteger();
    Simulation.explore(33, sim -> sim.client("app", host -> runs.incrementAndGet()));
    assertThat(runs).hasValue(33 + 5 + 2);
  }

  @Test
  void aReplayWarmsUpALazyCacheThatTheSearchHadFilled() {
    Ledger cache = new Ledger();
    Simulation.Scenario scenario =
        sim ->
            sim.client(
                "app",
                host -> {
                  assertThat(cache.plain).isFalse();
                  Thread.sleep(1);
                  cache.plain = true;
                });
    cache.plain = true;
    String token = failure(1, scenario).token();
    cache.plain = false;
    assertThatThrownBy(() -> Simulation.replay(token, scenario)).hasMessageContaining(token);
  }
}

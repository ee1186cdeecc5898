package io.dueloop.agent;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import io.dueloop.sync.SharedQueue;
import io.dueloop.task.Async;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.Timer;
import java.util.TimerTask;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Time, randomness and threads, in the code of ordinary hosts. */
class ThreadsTest extends AgentFixture {
  @Test
  void clocksAndSleepsAreTheHosts() {
    onAHost(
        host -> {
          LongSupplier steady = System::nanoTime;
          long start = steady.getAsLong();
          Thread.sleep(MINUTES.toMillis(10));
          assertThat(System.nanoTime() - start).isBetween(600_000_000_000L, 600_001_000_000L);
          assertThat(Instant.now()).isEqualTo(host.clock().instant());
          assertThat(System.currentTimeMillis()).isEqualTo(host.clock().millis());
        });
  }

  @Test
  void runsThatDifferOnlyInTheirThreadsSaySo() {
    AtomicInteger runs = new AtomicInteger();
    Simulation.Scenario oneMoreThreadEachRun =
        sim -> {
          int threads = runs.incrementAndGet();
          sim.client(
              "app",
              host -> {
                IntStream.range(0, threads).forEach(i -> new Thread(() -> {}).start());
                new CountDownLatch(1).await();
              });
        };
    assertThat(failure(1, oneMoreThreadEachRun))
        .hasMessageStartingWith("The run is not repeatable")
        .hasMessageContainingAll("turns that threads took", "sim.process")
        .hasMessageNotContaining("(none)");
  }

  @Test
  void everySourceOfRandomnessRepeatsWithItsSeedAndDiffersBetweenSeeds() {
    List<Set<Object>> seen =
        IntStream.range(0, 8).<Set<Object>>mapToObj(i -> new HashSet<>()).toList();
    onAHost(
        host -> {
          List<Integer> order = new ArrayList<>(IntStream.range(0, 20).boxed().toList());
          Collections.shuffle(order);
          List<Object> values =
              List.of(
                  new Random().nextLong(),
                  ThreadLocalRandom.current().nextLong(),
                  new SecureRandom().nextLong(),
                  UUID.randomUUID(),
                  Math.random(),
                  new SplittableRandom().nextLong(),
                  RandomGenerator.getDefault().nextLong(),
                  order);
          for (int i = 0; i < values.size(); i++) {
            seen.get(i).add(values.get(i));
          }
        });
    assertThat(seen).extracting(Set::size).containsOnly(4);
  }

  @Test
  void executorsTimersAndTheCommonPoolRunInVirtualTime() {
    Simulation.explore(
        5,
        sim ->
            sim.client(
                "app",
                host -> {
                  CountDownLatch done = new CountDownLatch(4);
                  Runnable count =
                      () -> {
                        host.note(Thread.currentThread().getName());
                        done.countDown();
                      };
                  Executors.newScheduledThreadPool(2).schedule(count, 1, MINUTES);
                  CompletableFuture.runAsync(count, CompletableFuture.delayedExecutor(2, MINUTES));
                  Executors.newVirtualThreadPerTaskExecutor().execute(count);
                  new Timer()
                      .schedule(
                          new TimerTask() {
                            @Override
                            public void run() {
                              count.run();
                            }
                          },
                          MINUTES.toMillis(3));
                  assertThat(IntStream.range(0, 1_000).parallel().sum()).isEqualTo(499_500);
                  assertThat(done.await(150, SECONDS)).isFalse();
                  done.await();
                  assertThat(sim.now().toSeconds()).isEqualTo(180);
                }));
  }

  @Test
  void aSubclassKeepsItsIdentityItsLocalsAndItsInterrupts() {
    onAHost(
        host -> {
          InheritableThreadLocal<String> local = new InheritableThreadLocal<>();
          local.set("inherited");
          List<Object> seen = new ArrayList<>();
          Thread worker =
              new Thread("worker") {
                @Override
                public void run() {
                  seen.addAll(List.of(currentThread() == this, local.get()));
                  seen.add(getStackTrace()[1].getMethodName());
                  try {
                    sleep(Long.MAX_VALUE);
                  } catch (InterruptedException e) {
                    seen.add("interrupted");
                  }
                }
              };
          worker.start();
          worker.join(1_000);
          assertThat(worker.getState()).isEqualTo(Thread.State.TIMED_WAITING);
          assertThat(Thread.getAllStackTraces()).containsKey(worker);
          assertThatThrownBy(worker::start).isInstanceOf(IllegalThreadStateException.class);
          worker.interrupt();
          worker.join();
          assertThat(seen).containsExactly(true, "inherited", "run", "interrupted");
          assertThat(worker.isAlive()).isFalse();
        });
  }

  private static final class Mailbox {
    private int item = -1;

    synchronized void put(int next) throws InterruptedException {
      while (item >= 0) {
        wait();
      }
      item = next;
      notifyAll();
    }

    synchronized int take() throws InterruptedException {
      while (item < 0) {
        wait(1);
      }
      int taken = item;
      item = -1;
      notifyAll();
      return taken;
    }
  }

  @Test
  void monitorsLoseNothingAndTheSeedPicksTheirOrder() {
    Set<List<Integer>> orders = new HashSet<>();
    Simulation.explore(
        20,
        sim ->
            sim.client(
                "app",
                host -> {
                  Mailbox mailbox = new Mailbox();
                  List<Integer> order = new ArrayList<>();
                  try (ExecutorService pool = Executors.newFixedThreadPool(5)) {
                    for (int i = 0; i < 50; i++) {
                      int item = i;
                      pool.submit(
                          () -> {
                            mailbox.put(item);
                            return null;
                          });
                    }
                    while (order.size() < 50) {
                      order.add(mailbox.take());
                    }
                  }
                  assertThat(order).doesNotHaveDuplicates();
                  host.note(order.toString());
                  orders.add(order);
                }));
    assertThat(orders).hasSize(20);
  }

  private static final class Account {
    private int balance = 100;

    synchronized int balance() {
      return balance;
    }

    synchronized void take(int amount) {
      balance -= amount;
    }
  }

  @Test
  void aRaceBetweenTwoLockedCallsIsFoundAndItsTokenReplaysIt() {
    Simulation.Scenario scenario =
        sim ->
            sim.client(
                "bank",
                host -> {
                  Account account = new Account();
                  try (ExecutorService pool = Executors.newFixedThreadPool(3)) {
                    for (int i = 0; i < 3; i++) {
                      pool.execute(() -> account.take(account.balance() >= 60 ? 60 : 0));
                    }
                  }
                  assertThat(account.balance()).isNotNegative();
                });
    SimulationFailure failure = failure(300, scenario);
    assertThatThrownBy(() -> Simulation.replay(failure.token(), scenario))
        .hasMessageContaining(failure.token());
  }

  @Test
  void aThreadThatSpinsLetsOthersAndTimeGoOn() {
    onAHost(
        host -> {
          AtomicBoolean flag = new AtomicBoolean();
          CompletableFuture.delayedExecutor(100, MILLISECONDS).execute(() -> flag.set(true));
          while (!flag.get()) {
            Thread.onSpinWait();
          }
          long start = System.nanoTime();
          while (System.nanoTime() - start < 100_000_000) {
            assertThat(flag).isTrue();
          }
        });
  }

  @Test
  void aTaskThatBlocksHoldsUpItsOwnLoopAndNoOtherHost() {
    Simulation.explore(
        3,
        sim -> {
          List<String> seen = new ArrayList<>();
          for (int i = 1; i <= 2; i++) {
            int seconds = i;
            sim.client(
                "app" + i,
                host -> {
                  EventLoop.current()
                      .callLater(ofMillis(1), () -> seen.add("timer " + sim.now().toSeconds()));
                  Thread.sleep(ofSeconds(seconds));
                  seen.add("woke " + sim.now().toSeconds());
                  Async.sleep(ofSeconds(5));
                  assertThat(seen).containsExactly("woke 1", "timer 1", "woke 2", "timer 2");
                });
          }
        });
  }

  @Test
  void aBlockingCallTakesVirtualTimeAndIsInterruptedByItsTimeOut() {
    onAHost(
        host -> {
          CountDownLatch interrupted = new CountDownLatch(1);
          assertThatThrownBy(
                  () ->
                      Async.timeout(
                          ofSeconds(1),
                          () ->
                              Async.toThread(
                                  () -> {
                                    try {
                                      Thread.sleep(5_000);
                                    } catch (InterruptedException e) {
                                      interrupted.countDown();
                                    }
                                  })))
              .isInstanceOf(TimeoutException.class);
          assertThat(Async.toThread(() -> interrupted.await(1, SECONDS))).isTrue();
        });
  }

  @Test
  void threadsAndTheLoopsOfAGroupShareAQueue() {
    onAHost(
        host -> {
          SharedQueue<Integer> queue = new SharedQueue<>(1);
          try (LoopGroup group = LoopGroup.start(2, EventLoop.builder())) {
            group.loops().forEach(loop -> Async.submit(loop, () -> queue.put(1)));
            assertThat(Async.toThread(() -> queue.takeBlocking() + queue.takeBlocking()))
                .isEqualTo(2);
          }
        });
  }

  @Test
  void aPauseAndACrashStopEveryThreadAndNoFinallyRunsUntilTheVerdict() {
    AtomicInteger unwound = new AtomicInteger();
    Simulation.explore(
        3,
        sim -> {
          List<Long> ticks = new ArrayList<>();
          unwound.set(0);
          SimHost db =
              sim.host(
                  "db",
                  host ->
                      Executors.newSingleThreadExecutor()
                          .submit(
                              () -> {
                                try {
                                  while (true) {
                                    Thread.sleep(1_000);
                                    ticks.add(sim.now().toSeconds());
                                  }
                                } finally {
                                  unwound.incrementAndGet();
                                }
                              }));
          sim.inject(Fault.of(PAUSE, db).at(ofMillis(1_500)).lasting(ofSeconds(3)));
          sim.inject(Fault.of(KILL, db).at(ofMillis(5_000)).lasting(ofSeconds(3)));
          sim.client(
              "app",
              host -> {
                Thread.sleep(9_500);
                assertThat(ticks).containsExactly(1L, 4L, 9L);
                assertThat(unwound).hasValue(0);
              });
        });
    assertThat(unwound).hasValue(2);
  }

  @Test
  void tenThousandVirtualThreadsSleepAtOnce() {
    Simulation.explore(
        1,
        sim ->
            sim.client(
                "app",
                host -> {
                  try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
                    for (int i = 0; i < 10_000; i++) {
                      threads.submit(
                          () -> {
                            Thread.sleep(1_000);
                            return null;
                          });
                    }
                  }
                  assertThat(sim.now()).isBetween(ofSeconds(1), ofSeconds(2));
                }));
  }

  @Test
  void codeOutsideASimulationHasTheRealMachine() throws Exception {
    assertThat(System.currentTimeMillis())
        .isGreaterThanOrEqualTo(ManagementFactory.getRuntimeMXBean().getStartTime());
    assertThat(UUID.randomUUID()).isNotEqualTo(UUID.randomUUID());
    assertThat(CompletableFuture.supplyAsync(Thread::currentThread).get())
        .isNotSameAs(Thread.currentThread());
  }
}

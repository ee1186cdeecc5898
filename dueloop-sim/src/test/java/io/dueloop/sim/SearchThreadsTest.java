package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.task.Async;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Searches on several threads, and for a time. */
class SearchThreadsTest extends SimFixture {
  private final Set<Thread> used = ConcurrentHashMap.newKeySet();

  @AfterEach
  void noThreadIsLeft() throws InterruptedException {
    List.of("threads", "seconds", "seeds", "stepSeconds")
        .forEach(name -> System.clearProperty("dueloop.sim." + name));
    for (Thread thread : used) {
      thread.join(30_000);
      assertThat(thread.isAlive()).isFalse();
    }
  }

  private static void set(String name, Object value) {
    System.setProperty("dueloop.sim." + name, value.toString());
  }

  /** Its runs end long before the chaos, and seldom reach a claim, so seeds learn from others. */
  private Simulation.Scenario tearsAtMost(int saves) {
    return sim -> {
      used.add(Thread.currentThread());
      AtomicInteger unfinished = new AtomicInteger();
      sim.host(
          "db",
          host -> {
            sim.sometimes("a save is torn", unfinished.get() > 0);
            assertThat(unfinished.get()).isLessThanOrEqualTo(saves);
            while (true) {
              Async.sleep(ofMillis(50 + host.random().nextInt(100)));
              unfinished.incrementAndGet();
              Async.sleep(ofMillis(1));
              unfinished.decrementAndGet();
            }
          });
      sim.chaos(ofSeconds(6), KILL, PAUSE);
      sim.client("app", host -> Async.sleep(ofSeconds(2)));
    };
  }

  @Test
  @Tag("slow")
  void neitherAReportNorAFailureDependsOnTheNumberOfThreads() {
    List<Report> reports = new ArrayList<>();
    List<String> messages = new ArrayList<>();
    for (int count : List.of(1, 2, 7, 1_000)) {
      set("threads", count);
      reports.add(explore(300, tearsAtMost(100)));
      messages.add(failure(5_000, tearsAtMost(2)).getMessage().replaceAll("Diagram: .*", ""));
    }
    assertThat(reports).containsOnly(reports.get(0));
    assertThat(messages).containsOnly(messages.get(0));
    assertThat(messages.get(0)).contains("Shrinking has left 3 of");
  }

  @Test
  void laterSeedsGoOnBesideASlowOneWhoseFailureStillWins() {
    set("threads", 2);
    CountDownLatch laterSeed = new CountDownLatch(1);
    SimulationFailure failure =
        failure(
            100,
            sim -> {
              used.add(Thread.currentThread());
              if (sim.run.seed() == 0) {
                laterSeed.await();
              } else if (sim.run.seed() == 20) {
                laterSeed.countDown();
              }
              sim.client("app", host -> assertThat(sim.run.seed()).isNotIn(0L, 10L));
            });
    assertThat(failure).hasMessageContainingAll("of seed 0.", "Run 1 of");
  }

  @Test
  void oneThreadBeginsNoSeedAfterAFailure() {
    Set<Long> seeds = ConcurrentHashMap.newKeySet();
    failure(
        100,
        sim -> {
          seeds.add(sim.run.seed());
          sim.client("app", host -> assertThat(sim.run.seed()).isZero());
        });
    assertThat(seeds).containsExactlyInAnyOrder(0L, 1L);
  }

  /** Seed 0 goes on once three later ones are in runs that would never end. */
  private Simulation.Scenario besideEndlessRuns(Runnable inSeedZero) {
    set("threads", 4);
    CountDownLatch endless = new CountDownLatch(3);
    return sim -> {
      used.add(Thread.currentThread());
      if (sim.run.seed() == 0) {
        endless.await();
        inSeedZero.run();
      }
      sim.client(
          "app",
          host -> {
            endless.countDown();
            while (true) {
              Async.yieldNow();
            }
          });
    };
  }

  @Test
  void aFatalErrorEndsAllThreads() {
    Error fatal = new OutOfMemoryError("pretended");
    Runnable throwing =
        () -> {
          throw fatal;
        };
    assertThatThrownBy(() -> explore(100, besideEndlessRuns(throwing))).isSameAs(fatal);
    assertThat(used).hasSize(4);
  }

  @Test
  void anInterruptEndsAllThreads() {
    Thread caller = Thread.currentThread();
    assertThatThrownBy(() -> explore(100, besideEndlessRuns(caller::interrupt)))
        .hasMessageContaining("interrupted");
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  @Tag("slow")
  void aStepThatBlocksIsFoundOnAnyThread() {
    set("threads", 3);
    set("stepSeconds", 2);
    SimulationFailure failure =
        failure(
            100,
            sim -> {
              used.add(Thread.currentThread());
              sim.client("app", host -> new CountDownLatch(sim.run.seed() < 7 ? 0 : 1).await());
            });
    assertThat(failure).hasMessageContainingAll("has blocked", "of seed 7.");
  }

  @Test
  void secondsTakeThePlaceOfTheCountUnlessThatIsAPropertyToo() {
    Simulation.Scenario idle = sim -> sim.client("app", host -> {});
    set("threads", 2);
    set("seconds", 1);
    assertThat(explore(1, idle).runs()).isGreaterThan(1);
    set("seconds", 3_600);
    set("seeds", 9);
    assertThat(explore(1, idle).runs()).isEqualTo(9);
  }

  @Test
  void badValuesNameTheCure() {
    for (String name : List.of("threads", "seconds")) {
      for (String bad : List.of("0", "-1", "many", "1.5")) {
        set(name, bad);
        assertThatThrownBy(() -> explore(1, sim -> {}))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContainingAll("dueloop.sim." + name, bad, "Pass ");
      }
      set(name, "");
    }
  }
}

package io.dueloop.sim;

import static io.dueloop.sim.Register.read;
import static io.dueloop.sim.Register.write;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** What a simulation adds to a {@link History}: hosts, times, crashes and shrinking. */
@ParameterizedClass
@MethodSource("kinds")
class HistoryInSimulationTest extends SimFixture {
  HistoryInSimulationTest(TaskThreads threads) {
    super(threads);
  }

  /** The reader misses the second write. A third has no outcome, and then is seen. */
  static void staleRead(Simulation sim, String key) {
    History<Register.Op, @Nullable Object> history = Register.history();
    echo(sim);
    sim.client(
        "writer",
        host -> {
          for (int value = 1; value <= 2; value++) {
            sleepUntil(sim, value);
            History.Call<@Nullable Object> call = history.begin(write(key, value));
            exchange(connect(), "write " + value);
            call.ok("ok");
          }
          sleepUntil(sim, 2.5);
          history.begin(write(key, 3));
        });
    sim.client(
        "reader",
        host -> {
          for (int value : new int[] {3, 2}) {
            sleepUntil(sim, 6 - value);
            History.Call<@Nullable Object> call = Async.toThread(() -> history.begin(read(key)));
            exchange(connect(), "read");
            call.ok(value);
          }
          for (int i = 1; i <= 200; i++) {
            sleepUntil(sim, 5 + i / 10.0);
            host.note("waits");
          }
          history.assertLinearizable();
        });
  }

  @Test
  void eachOperationHasItsHostAndItsTimes() {
    assertThat(failure(1, sim -> staleRead(sim, "x")))
        .message()
        .containsPattern("2\\.0\\d+ s to 2\\.\\d+ s on writer: WRITE x 2 -> ok")
        .containsPattern("2\\.5\\d+ s onwards on writer: WRITE x 3 -> unknown")
        .containsPattern(
            "4\\.0\\d+ s to 4\\.\\d+ s on reader: READ x -> 2   <- the model allows 3");
  }

  @Test
  void shrinkingKeepsTheFailureThoughItsOperationsChange() {
    SimulationFailure failure =
        failure(
            50,
            sim -> {
              History<Register.Op, @Nullable Object> history = Register.history();
              AtomicInteger memory = new AtomicInteger();
              SimHost store = sim.host("store", host -> memory.set(-1));
              sim.chaos(ofSeconds(20), Fault.Kind.KILL);
              sim.client(
                  "app",
                  host -> {
                    for (int i = 0; i < 400; i++) {
                      String key = "k".repeat(1 + i);
                      Async.sleep(ofMillis(1));
                      if (store.isUp()) {
                        memory.set(i);
                        history.begin(write(key, i)).ok("ok");
                        Async.sleep(ofMillis(100));
                        history.begin(read(key)).ok(memory.get());
                      } else {
                        Async.sleep(ofMillis(10));
                      }
                    }
                    history.assertLinearizable();
                  });
            });
    assertThat(failure).hasMessageContaining("-> -1   <- the model allows");
    assertThat(failure.faults()).hasSize(1);
  }

  @Test
  void whatACrashedHostRecordsDoesNotCount() {
    Object monitor = new Object();
    AtomicInteger deadCalls = new AtomicInteger();
    explore(
        1,
        sim -> {
          History<Register.Op, @Nullable Object> history = Register.history();
          sim.host(
              "dying",
              host -> {
                if (host.boots() > 1) {
                  return;
                }
                History.Call<@Nullable Object> call = history.begin(write("x", 1));
                synchronized (monitor) { // Code in a monitor runs on after its crash.
                  try {
                    host.exit();
                  } finally {
                    call.failed();
                    history.begin(read("x")).ok(99);
                    deadCalls.incrementAndGet();
                  }
                }
              });
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 2);
                assertThat(deadCalls).hasPositiveValue();
                history.begin(read("x")).ok(1);
                history.assertLinearizable();
              });
        });
  }
}

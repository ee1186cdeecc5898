package io.dueloop.simulations;

import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The workload of the scenarios in which a client calls a server that echoes. */
final class EchoCalls {
  static final String SERVER = "server";
  static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final int THREADS = 3;
  private static final int CALLS_EACH = 10;

  interface Echo {
    /** Empty if the call fails. */
    Optional<String> call(String text) throws InterruptedException;
  }

  interface Main {
    void run(String[] arguments) throws Exception;
  }

  private EchoCalls() {}

  static String answerTo(String text) {
    return text + "!";
  }

  /** Each answer must be to its own question, and each thread must get one in the end. */
  static void make(Echo echo) throws Exception {
    Callable<Void> caller =
        () -> {
          boolean answered = false;
          for (int calls = 0; calls < CALLS_EACH || !answered; calls++) {
            Thread.sleep(500);
            String text = UUID.randomUUID().toString();
            Optional<String> answer = echo.call(text);
            answered = answer.isPresent();
            if (answered && !answer.get().equals(answerTo(text))) {
              throw new AssertionError(text + " got the answer " + answer.get());
            }
          }
          return null;
        };
    try (ExecutorService pool = Executors.newFixedThreadPool(THREADS)) {
      for (Future<Void> done : pool.invokeAll(Collections.nCopies(THREADS, caller))) {
        done.get();
      }
    }
  }

  /** The run ends once the faults are over and the client's program has ended. */
  static void asProcesses(Simulation sim, Class<?> server, Class<?> client) {
    sim.process(SERVER, server);
    SimHost caller = sim.process("caller", client);
    sim.client(
        "watcher",
        host -> {
          sim.awaitCalm();
          do {
            Thread.sleep(1_000);
          } while (caller.isUp());
        });
    addChaos(sim);
  }

  static void onOrdinaryHosts(Simulation sim, Main server, Main client) {
    sim.host(SERVER, host -> server.run(new String[0]));
    sim.client("caller", host -> client.run(new String[0]));
    addChaos(sim);
  }

  private static void addChaos(Simulation sim) {
    sim.chaos(Duration.ofSeconds(5));
    sim.limit(Duration.ofMinutes(5));
  }
}

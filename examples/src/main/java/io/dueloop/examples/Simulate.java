package io.dueloop.examples;

import static io.dueloop.sim.Fault.Kind.HANG_UP;
import static io.dueloop.sim.Fault.Kind.LOSS;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static io.dueloop.sim.Fault.Kind.RESET;
import static io.dueloop.sim.Fault.Kind.SLOW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.sim.Report;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeoutException;

/**
 * A shop that retries a payment when it gets no answer, and a bank that then pays twice. The search
 * finds that, shrinks it to one fault and replays it. The bank is mended by remembering each order.
 */
final class Simulate {
  private static final int PORT = 7000;
  private static final int ORDERS = 10;

  private Simulate() {}

  /** Production code: it knows nothing of the simulation. */
  static final class Bank {
    private final boolean remembersOrders;
    private final Set<String> paid = new HashSet<>();
    private int payments;

    Bank(boolean remembersOrders) {
      this.remembersOrders = remembersOrders;
    }

    void serve(Connection shop) throws IOException {
      byte[] order = shop.readUntil(new byte[] {'\n'}); // It throws if the line is cut short.
      if (order == null) {
        return;
      }
      if (paid.add(new String(order, UTF_8)) || !remembersOrders) {
        payments++;
      }
      Async.sleep(ofMillis(50)); // The ledger takes its time.
      shop.write("OK\n");
    }
  }

  /** Production code too. Returns how many tries it took. */
  static int pay(String order) {
    for (int tries = 1; ; tries++) {
      try {
        if (Async.timeout(ofSeconds(2), () -> ask(order))) {
          return tries;
        }
      } catch (IOException | TimeoutException noAnswer) {
        // Try again below.
      }
      Async.sleep(ofMillis(100));
    }
  }

  private static boolean ask(String order) throws IOException {
    try (Connection bank = Net.connect("bank", PORT)) {
      bank.write(order + "\n");
      return "OK".equals(bank.readLine());
    }
  }

  static Simulation.Scenario scenario(boolean mended) {
    return sim -> {
      Bank bank = new Bank(mended);
      sim.host("bank", host -> Net.listen(new InetSocketAddress(PORT), bank::serve));
      sim.chaos(ofSeconds(1), PARTITION, SLOW, LOSS, RESET, HANG_UP, PAUSE);
      sim.always("no order is paid twice", () -> bank.payments == bank.paid.size());
      sim.client(
          "shop",
          host -> {
            for (int order = 1; order <= ORDERS; order++) {
              sim.sometimes("a payment is retried", pay("order " + order) > 1);
            }
          });
    };
  }

  public static void main(String[] args) {
    CommandLine.require(args.length == 0, "simulate");
    System.out.println("== Searching for a fault that makes the bank pay twice");
    SimulationFailure found = failureOf(() -> Simulation.explore(1_000, scenario(false)));
    System.out.println(found.getMessage());

    System.out.println("\n== Replaying its token");
    SimulationFailure replayed = failureOf(() -> Simulation.replay(found.token(), scenario(false)));
    System.out.println(
        replayed.token().equals(found.token())
            ? "It fails again, event for event."
            : "It fails differently.");

    System.out.println("\n== The same search, with a bank that remembers orders");
    Report report = Simulation.explore(1_000, scenario(true));
    System.out.printf(
        Locale.ROOT,
        "%,d seeds pass, in %,d simulated seconds. Seeds in which it held: %s%nFaults that struck: %s%n",
        report.runs(),
        report.virtualTime().toSeconds(),
        report.sometimes(),
        report.faults());
  }

  private static SimulationFailure failureOf(Runnable search) {
    try {
      search.run();
    } catch (SimulationFailure failure) {
      return failure;
    }
    throw new IllegalStateException("The search found nothing.");
  }
}

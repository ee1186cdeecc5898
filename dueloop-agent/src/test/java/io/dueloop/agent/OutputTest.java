package io.dueloop.agent;

import static io.dueloop.sim.Fault.Kind.KILL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.sim.SimulationFailure;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.ConsoleHandler;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** What a host prints or logs. */
@SuppressWarnings("SystemOut")
class OutputTest extends AgentFixture {
  private static SimulationFailure after(Simulation.Program main) {
    return failure(
        1,
        sim ->
            sim.client(
                "app",
                host -> {
                  main.run(host);
                  throw new AssertionError("The end.");
                }));
  }

  private static List<String> printed(SimulationFailure failure) {
    return failure.events().stream()
        .filter(event -> event.contains(" prints: "))
        .map(event -> event.split(" prints: ", 2)[1])
        .toList();
  }

  @Test
  void eachLineIsAnEventAndStaysText() {
    SimulationFailure failure =
        after(
            host -> {
              System.out.print("one ");
              System.out.printf("%d%ntwo\r\n", 1);
              System.err.println("\033[2Jé");
              new FileOutputStream(FileDescriptor.out).write("raw\n".getBytes(UTF_8));
              System.out.println("x".repeat(100_000));
              System.out.print("unfinished");
            });
    assertThat(printed(failure))
        .containsExactly(
            "one 1", "two", "\uFFFD[2Jé", "raw", "x".repeat(500) + "...", "unfinished");
    assertThat(failure).hasMessageContainingAll("The end.", "app prints: one 1");
  }

  @Test
  void aKeptStreamOfATestRunnerGetsNothingButTheEcho() {
    List<Object> got = new ArrayList<>();
    PrintStream runners =
        new PrintStream(new ByteArrayOutputStream()) {
          @Override
          public void println(Object line) {
            got.add(line.toString());
          }
        };
    PrintStream before = System.out;
    System.setOut(runners);
    try {
      assertThat(printed(after(host -> runners.println(List.of(1))))).containsExactly("[1]");
      assertThat(got).isEmpty();
      System.setProperty("dueloop.sim.echo", "true");
      onAHost(host -> System.err.println("hello"));
      assertThat(got).anyMatch(line -> line.toString().endsWith(" s  app prints: hello"));
    } finally {
      System.clearProperty("dueloop.sim.echo");
      System.setOut(before);
    }
  }

  @Test
  void aBootHasItsOwnStreamsAndNoInput() {
    PrintStream real = System.out;
    onAHost(
        host -> {
          assertThat(System.out).isSameAs(real);
          var caught = new ByteArrayOutputStream();
          System.setOut(new PrintStream(caught, true, UTF_8));
          System.out.print("mine");
          assertThat(caught.toString(UTF_8)).isEqualTo("mine");
          assertThat(System.in.read()).isEqualTo(-1);
          assertThat(new FileInputStream(FileDescriptor.in).available()).isZero();
        });
    assertThat(System.out).isSameAs(real);
  }

  @Test
  void aChattyHostCrowdsNothingOutAndNeedNotRepeatItsLines() {
    AtomicInteger lines = new AtomicInteger();
    SimulationFailure failure =
        after(
            host -> {
              host.note("what matters");
              for (int i = 0; i < 6_000; i++) {
                System.out.println(Integer.toHexString(lines.incrementAndGet()));
              }
            });
    assertThat(failure).hasMessageContainingAll("The end.", "what matters");
    assertThat(failure.getMessage()).hasSizeLessThan(3_000).doesNotContain("repeatable");
    assertThat(printed(failure)).hasSize(5_000);
  }

  public static final class Logging {
    public static void main(String[] args) throws InterruptedException {
      Logger logger = Logger.getLogger("output.test");
      if (logger.getHandlers().length > 0 || logger.getLevel() != null) {
        throw new AssertionError("The settings of an earlier boot are left.");
      }
      logger.info("by the root");
      logger.addHandler(new ConsoleHandler());
      logger.setLevel(Level.WARNING);
      logger.setUseParentHandlers(false);
      logger.warning("by its own");
      Logger.getGlobal().info("by the global");
      Thread.sleep(10_000);
    }
  }

  @Test
  void loggersKeepNothingOfABoot() {
    Logger shared = Logger.getLogger("output.test");
    List<String> lines = List.of("INFO: by the root", "WARNING: by its own", "INFO: by the global");
    assertThat(printed(after(host -> Logging.main(new String[0])))).containsSubsequence(lines);
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              SimHost program = sim.process("program", Logging.class);
              sim.inject(Fault.of(KILL, program).at(ofSeconds(1)).lasting(ofSeconds(1)));
              sim.client(
                  "app",
                  host -> {
                    Thread.sleep(5_000);
                    assertThat(program.boots()).as("The end.").isEqualTo(1);
                  });
            });
    assertThat(failure).hasMessageContaining("The end.");
    assertThat(printed(failure)).filteredOn(lines::contains).hasSize(2 * lines.size());
    assertThat(shared.getHandlers()).isEmpty();
    assertThat(shared.getLevel()).isNull();
  }
}

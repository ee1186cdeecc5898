package io.dueloop.agent;

import static io.dueloop.sim.Fault.Kind.KILL;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Timer;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** How a whole program boots and ends. */
class ProcessTest extends AgentFixture {
  public static final class Program {
    private static int starts;

    public static void main(String[] args) throws Exception {
      if (++starts > 1 || System.setProperty("started", "yes") != null) {
        throw new AssertionError("The state of an earlier boot is left.");
      }
      if (ClassLoader.getSystemClassLoader() != Program.class.getClassLoader()) {
        throw new AssertionError("The system's class loader is not the boot's.");
      }
      switch (args[0]) {
        case "serve" -> new Timer();
        case "finish" -> {
          new Timer(true);
          new Thread(() -> nap(2_000)).start();
        }
        case "fail" -> {
          Runtime.getRuntime().addShutdownHook(new Thread(() -> nap(2_000)));
          System.exit(3);
        }
        case "write" -> Files.writeString(Path.of("seen"), "it all");
        default -> throw new IllegalArgumentException("No such command.");
      }
    }

    private static void nap(long millis) {
      try {
        Thread.sleep(millis);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  /** Checks the host after 1 s and after 3.5 s. */
  private static void run(String command, Consumer<SimHost> early, Consumer<SimHost> later) {
    Simulation.explore(
        3,
        sim -> {
          SimHost program = sim.process("program", Program.class, command);
          sim.client(
              "app",
              host -> {
                Thread.sleep(1_000);
                early.accept(program);
                Thread.sleep(2_500);
                later.accept(program);
              });
        });
  }

  @Test
  void eachBootHasStaticFieldsAndPropertiesOfItsOwn() {
    Simulation.explore(
        3,
        sim -> {
          SimHost program = sim.process("program", Program.class, "serve");
          sim.inject(Fault.of(KILL, program).at(ofSeconds(1)).lasting(ofSeconds(1)));
          sim.client(
              "app",
              host -> {
                Thread.sleep(5_000);
                assertThat(program.isUp()).isTrue();
                assertThat(program.boots()).isEqualTo(2);
              });
        });
    assertThat(System.getProperty("started")).isNull();
  }

  @Test
  void itEndsWithItsLastThreadThatIsNoDaemonAndStaysDown() {
    run(
        "finish",
        early -> assertThat(early.isUp()).isTrue(),
        later -> assertThat(later.isUp()).isFalse());
  }

  @Test
  void aClientReadsWhatAProcessHasWritten() {
    Simulation.explore(
        3,
        sim -> {
          SimHost program = sim.process("program", Program.class, "write");
          sim.client(
              "app",
              host -> {
                Thread.sleep(1_000);
                assertThat(Files.readString(program.disk().resolve("seen"))).isEqualTo("it all");
              });
        });
  }

  @Test
  void aRunThatOutlastsAProcessSaysHowToEndWithIt() {
    Simulation.Scenario withNoClient =
        sim -> {
          sim.limit(ofSeconds(10));
          sim.host("ticker", host -> EventLoop.current().callEvery(ofSeconds(1), () -> {}));
          sim.process("program", Program.class, "finish");
        };
    assertThatThrownBy(() -> Simulation.explore(1, withNoClient))
        .hasMessageContainingAll("sim.awaitCalm()", "isUp()");
  }

  @Test
  void aClientCanWaitForTheEndOfAProcessThatCrashesOnTheWay() {
    Simulation.explore(
        3,
        sim -> {
          SimHost program = sim.process("program", Program.class, "finish");
          sim.inject(Fault.of(KILL, program).at(ofSeconds(1)).lasting(ofSeconds(1)));
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                while (program.isUp()) {
                  Thread.sleep(100);
                }
                assertThat(program.boots()).isEqualTo(2);
                assertThat(EventLoop.current().time()).isGreaterThan(ofSeconds(4).toNanos());
              });
        });
  }

  @Test
  void exitRunsTheShutdownHooksAndAfterAnErrorItBootsAgain() {
    run(
        "fail",
        early -> assertThat(early.boots()).isEqualTo(1),
        later -> assertThat(later.boots()).isEqualTo(2));
  }

  @Test
  void whatMainThrowsFailsTheRunAndAClassWithNoMainIsRefused() {
    assertThat(failure(1, sim -> sim.process("program", Program.class, "dance")))
        .hasMessageContainingAll("The main of host 'program' threw", "No such command.");
    assertThat(failure(1, sim -> sim.process("program", String.class)))
        .hasMessageContaining("java.lang.String has no main method");
  }

  private static void complain(String text) {
    throw new IllegalStateException(text);
  }

  static final class InstanceMain {
    void main(String[] args) {
      complain("An instance got " + args[0]);
    }
  }

  static final class MainWithNoArguments {
    static void main() {
      complain("It has run");
    }
  }

  @Test
  void mainMayBeAnInstanceMethodOrTakeNoArguments() {
    assertThat(failure(1, sim -> sim.process("program", InstanceMain.class, "this")))
        .hasMessageContaining("An instance got this");
    assertThat(failure(1, sim -> sim.process("program", MainWithNoArguments.class, "ignored")))
        .hasMessageContaining("It has run");
  }
}

package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.CLOCK_SKEW;
import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.LOSS;
import static io.dueloop.sim.Fault.Kind.SLOW;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.UdpSocket;
import io.dueloop.sim.internal.run.Token;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A failure tells what went wrong first, and what the seed did to bring it about. */
class RootCauseTest extends SimFixture {
  private static void dieUnawaited(int afterMillis, String message) {
    Async.spawn(
        (Action<IOException>)
            () -> {
              Async.sleep(ofMillis(afterMillis));
              throw new IOException(message);
            });
  }

  @Test
  void everyFailureIsInTheMessageTheEventsAndTheDiagramEarliestFirst() throws IOException {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              sim.host("cache", host -> dieUnawaited(2_500, "second cause"));
              SimHost db = sim.host("db", host -> dieUnawaited(1_500, "first cause"));
              sim.inject(fault(CLOCK_SKEW, db, 0, 1));
              sim.inject(Fault.of(KILL, db).at(ofSeconds(2)));
              sim.client(
                  "app", host -> Async.timeout(ofSeconds(3), new AsyncQueue<String>()::take));
            });
    String[] inOrder = {"first cause", "second cause", "TimeoutException"};
    assertThat(failure).hasMessageStartingWith("Nobody awaited").hasRootCauseMessage("first cause");
    assertThat(failure.getMessage().split("Faults:", -1)[0]).containsSubsequence(inOrder);
    assertThat(failure.getSuppressed())
        .hasSize(2)
        .hasAtLeastOneElementOfType(TimeoutException.class);
    assertThat(String.join("\n", failure.events()))
        .containsSubsequence("db fails:", "KILL of db begins", "cache fails:", "app fails:");
    assertThat(Files.readString(failure.diagram())).containsSubsequence(inOrder);
  }

  @Test
  void aClaimThatThrowsDoesNotHideAnEarlierFailure() {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              sim.host("db", host -> dieUnawaited(1, "the cause"));
              sim.always("fine", () -> 1 / (1 - sim.now().toSeconds()) > 0);
              sim.client("app", host -> Async.sleep(ofSeconds(1)));
            });
    assertThat(failure).message().containsSubsequence("the cause", "Then", "ArithmeticException");
  }

  @Test
  void eachFailureOfAGroupIsShown() {
    Simulation.Program main =
        host ->
            TaskGroup.run(
                group -> {
                  group.spawn(() -> check(false, "one child"));
                  group.spawn(() -> check(false, "another child"));
                });
    assertThat(failure(1, sim -> sim.client("app", main)))
        .message()
        .containsSubsequence("one child", "In the same group", "another child", "No fault");
  }

  @Test
  void aThousandFailuresGiveAShortMessageAndAreAllAmongTheEvents() {
    SimulationFailure failure =
        failure(
            1,
            sim ->
                sim.host(
                    "db",
                    host -> IntStream.range(0, 1_000).forEach(i -> dieUnawaited(i, "#" + i))));
    assertThat(failure.getMessage().lines()).hasSizeLessThan(250);
    assertThat(failure.events()).filteredOn(line -> line.contains("db fails:")).hasSize(1_000);
  }

  private static void check(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError(what);
    }
  }

  @Test
  void shrinkingKeepsTheFailureThatWasFound() {
    List<IntConsumer> judges =
        List.of(
            boots -> {
              check(boots == 1, "wrong");
              check(false, "wrong");
            },
            boots ->
                List.of("lost", "ugly")
                    .forEach(what -> check(boots == 1 && what.equals("lost"), what)),
            boots -> {
              if (boots > 1) {
                var unused = new AsyncQueue<String>().take();
              }
              var unused = new AsyncQueue<String>().take();
            });
    for (IntConsumer judge : judges) {
      assertThat(failureAfterKills(judge).faults()).extracting(Fault::kind).containsExactly(KILL);
    }
  }

  @Test
  void valuesInAMessageDoNotStopShrinking() {
    SimulationFailure failure =
        failureAfterKills(
            boots -> check(boots == 1, boots + " boots: [" + "x".repeat(boots) + "]"));
    assertThat(failure.faults()).hasSize(1);
  }

  private SimulationFailure failureAfterKills(IntConsumer judge) {
    return failure(
        1,
        sim -> {
          int[] boots = {0};
          sim.host("db", host -> boots[0]++);
          sim.chaos(ofSeconds(5), KILL);
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                judge.accept(boots[0]);
              });
        });
  }

  /** Sends the numbers up to 100, and judges those that have arrived. */
  private static Simulation.Scenario datagrams(Consumer<List<Integer>> judge) {
    return sim -> {
      List<Integer> arrived = new ArrayList<>();
      SimHost db =
          sim.host(
              "d:b;/",
              host ->
                  UdpSocket.bind(ANYWHERE).onReceive((data, from) -> arrived.add(data.getInt())));
      sim.client(
          "app",
          host -> {
            UdpSocket socket = UdpSocket.bind(new InetSocketAddress(0));
            for (int i = 0; i < 100; i++) {
              socket.send(ByteBuffer.allocate(4).putInt(0, i), db.address(PORT));
              Async.sleep(ofMillis(50));
            }
            judge.accept(arrived);
          });
    };
  }

  private void assertBlames(String mishap, Simulation.Scenario scenario) {
    SimulationFailure failure = failure(300, scenario);
    assertThat(failure).message().contains("\n  " + mishap).doesNotContain("No fault had begun");
    assertThat(failure.events()).filteredOn(line -> line.contains(" meets ")).hasSize(1);
    assertThat(Token.parse(failure.token())).hasToString(failure.token());
    assertThatThrownBy(() -> Simulation.replay(failure.token(), scenario))
        .hasMessageContaining(failure.token())
        .hasMessageNotContaining("differ");
  }

  @Test
  void theOneMishapThatMattersIsNamedAndReplayed() {
    assertBlames(
        "LOST_DATAGRAM from app to d:b;/",
        datagrams(arrived -> check(arrived.contains(7), "missing")));
    assertBlames(
        "DUPLICATED_DATAGRAM from app to d:b;/",
        datagrams(arrived -> check(arrived.indexOf(7) == arrived.lastIndexOf(7), "twice")));
    assertBlames(
        "SLOW_LINK from ",
        sim -> {
          InetSocketAddress echo = echo(sim).address(PORT);
          sim.client("app", host -> Async.timeout(ofMillis(15), () -> Net.connect(echo).close()));
        });
    assertBlames(
        "SLOW_CALLS on app",
        sim ->
            sim.client("app", host -> Async.timeout(ofMillis(5), () -> Async.toThread(() -> 1))));
    assertBlames(
        "SPLIT_WRITES from echo to app",
        sim -> {
          sim.host("echo", host -> Net.listen(ANYWHERE, peer -> peer.write("0123456789")));
          sim.client("app", host -> check(connect().read(ByteBuffer.allocate(10)) == 10, "short"));
        });
  }

  @Test
  void eachFaultIsGivenWithItsStrength() {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              SimHost db = sim.host("db", host -> {});
              List.of(SLOW, LOSS, CLOCK_SKEW).forEach(kind -> sim.inject(fault(kind, db, 0, 1)));
              sim.client("app", host -> check(false, "the end"));
            });
    assertThat(failure)
        .message()
        .containsPattern("SLOW of db .*, which adds \\d\\.\\d{6} s")
        .containsPattern("LOSS of db .*, which loses \\d\\d% of the packets")
        .containsPattern("CLOCK_SKEW of db .*, which steps the wall clock .*% (slow|fast)");
  }

  @Test
  void retriesAreFoldedAndTheEventsAroundAFaultAreShown() {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              sim.inject(Fault.of(KILL, echo(sim)).at(ofSeconds(1)));
              sim.client(
                  "app",
                  host -> {
                    sleepUntil(sim, 0.99);
                    host.note("just before");
                    sleepUntil(sim, 1.01);
                    for (int i = 0; i < 120; i++) {
                      try (Connection unused = connect()) {
                        host.note("connected");
                      } catch (IOException refused) {
                        host.note("retry " + i);
                        Async.sleep(ofMillis(100));
                      }
                    }
                    check(false, "gave up");
                  });
            });
    assertThat(failure)
        .message()
        .containsSubsequence(
            "just before", "KILL of echo begins", "retry 0", "events that repeat", "retry 119")
        .doesNotContain("retry 117");
    assertThat(failure.events()).filteredOn(line -> line.contains("retry")).hasSize(120);
  }
}

package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.net.Connection;
import io.dueloop.net.UdpSocket;
import io.dueloop.testing.Browser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Opens a failure's page in the browser that {@code -Dchromium=COMMAND} names, and uses it. */
@EnabledIfSystemProperty(named = "chromium", matches = ".+")
class DiagramTest extends SimFixture {
  private static final String HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><!--";
  private static final String HELPERS =
      """
      const text = (css) => $(css).innerText.split("\\n").filter(Boolean).forEach(say);
      const canvas = $("canvas"), pen = canvas.getContext("2d"), labels = new Map(), lines = new Set();
      pen.fillText = (label, x, y) => labels.set(label, [x, y]);
      pen.stroke = () => lines.add(`${pen.strokeStyle} ${pen.getLineDash().length ? "broken" : "solid"}`);
      const hasLine = (colour, kind) =>
        lines.has(`${getComputedStyle(canvas).getPropertyValue(colour)} ${kind}`);
      const click = (css) => { labels.clear(); lines.clear(); $(css).click(); };
      const sayLabels = () => labels.forEach((_, label) => say(label));
      const pointAt = (label) => {
        const { left, top } = canvas.getBoundingClientRect(), [x, y] = labels.get(label);
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: left + x + 4, clientY: top + y }));
        say($("#tooltip").innerText);
      };
      """;

  @TempDir Path folder;

  /** Returns what the steps, which are JavaScript, pass to say(), and any error of the page. */
  private List<String> use(SimulationFailure failure, String steps) throws Exception {
    Path page = Files.copy(failure.diagram(), folder.resolve("page.html"));
    return Browser.use(page, 900, HELPERS, steps);
  }

  /** A partition holds a line and drops a datagram. The bystander never sends to anybody. */
  private static void partitionAndCrash(Simulation sim) {
    SimHost echo = echo(sim);
    SimHost bystander = sim.host("bystander", host -> host.note("idle"));
    sim.inject(fault(PARTITION, echo, 1, 2));
    sim.inject(fault(KILL, bystander, 4, 1));
    sim.client(
        "app",
        host -> {
          Connection connection = connect();
          exchange(connection, "early");
          sleepUntil(sim, 1.5);
          UdpSocket.bind(ANYWHERE).send(UTF_8.encode("ping"), echo.address(PORT));
          sleepUntil(sim, 2);
          exchange(connection, "late");
          sleepUntil(sim, 6);
          host.note("gives up");
          throw new IllegalStateException("too slow");
        });
  }

  @Test
  void heldAndLostMessagesLookDifferentAndSayWhatBecameOfThem() throws Exception {
    List<String> said =
        use(
            failure(1, DiagramTest::partitionAndCrash),
            """
            pointAt("ping"); pointAt("late\\\\n"); pointAt("KILL");
            say(hasLine("--data", "solid") && hasLine("--held", "broken") && hasLine("--lost", "broken"));
            click("#zoom-all"); sayLabels();
            """);
    assertThat(said.get(0)).contains("app loses a datagram", "\"ping\"", "It is lost");
    assertThat(said.get(1)).contains("app sends", "is held, and arrives after 1");
    assertThat(said.get(2)).startsWith("KILL of bystander at 4.0");
    assertThat(said.get(3)).isEqualTo("true");
    assertThat(said)
        .contains("echo", "bystander", "app", "PARTITION", "early\\n", "gives up", "FAILURE");
  }

  @Test
  void itCanShowOnlyWhatLedToTheFailure() throws Exception {
    List<String> said =
        use(
            failure(1, DiagramTest::partitionAndCrash),
            "click('#causes'); sayLabels(); text('#events');");
    assertThat(said)
        .contains("echo", "app", "late\\n", "ping", "PARTITION", "FAILURE")
        .noneMatch(line -> line.contains("bystander") || line.equals("KILL"));
  }

  @Test
  void namesNotesBytesAndMessagesStayText() throws Exception {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              echo(sim);
              SimHost app =
                  sim.client(
                      HOSTILE,
                      host -> {
                        exchange(connect(), "<img src=x>");
                        host.note(HOSTILE);
                        throw new IllegalStateException(HOSTILE);
                      });
              sim.inject(fault(Fault.Kind.SLOW, app, 0, 9));
            });
    List<String> said =
        use(
            failure,
            """
            say(document.images.length); say(document.title); text("#token"); text("#faults"); text("#events");
            """);
    assertThat(said.get(0)).isEqualTo("0");
    assertThat(said.get(1)).contains(HOSTILE);
    assertThat(said.get(2)).isEqualTo(failure.token());
    assertThat(said.get(3)).startsWith("SLOW of </script><img");
    assertThat(said)
        .anyMatch(line -> line.contains("\"<img src=x>\\n\""))
        .anyMatch(line -> line.contains("notes: </script><img"));
  }

  @Test
  @Tag("slow")
  void aRunOf100000EventsOpensAtItsFailureAndKeepsItsOneHeldMessageInSight() throws Exception {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              sim.inject(fault(PARTITION, echo(sim), 40, 1));
              sim.client(
                  "app",
                  host -> {
                    Connection connection = connect();
                    for (int i = 1; i <= 25_000; i++) {
                      host.note("asks");
                      exchange(connection, "line " + i);
                      List.of("checks", "is content").forEach(host::note);
                    }
                    throw new IllegalStateException("the end");
                  });
            });
    List<String> said =
        use(
            failure,
            """
            const sayIfAtFailure = () => say(labels.has("FAILURE") && labels.has("line 25000\\\\n"));
            sayIfAtFailure(); say(hasLine("--held", "broken"));
            click("#zoom-all"); text("#range"); text("#events-note");
            say($("#dropped").hidden); say(hasLine("--held", "broken"));
            click("#causes"); click("#true-scale"); click("#to-failure"); sayIfAtFailure();
            click("#faults button"); say(labels.has("PARTITION") && !labels.has("FAILURE"));
            """);
    assertThat(said)
        .hasSize(8)
        .startsWith("true", "false")
        .endsWith("false", "true", "true", "true");
    assertThat(said.get(2)).endsWith("zoom in to see every event");
    assertThat(said.get(3)).matches("The last 100 of 1\\d\\d,\\d+ events\\.");
  }

  @Test
  void aRunWithNoHostIsAPageToo() throws Exception {
    SimulationFailure failure = failure(1, sim -> sim.sometimes("it rains", false));
    assertThat(use(failure, "click('#zoom-in'); say($('#causes').disabled); text('#faults');"))
        .containsExactly("true", "No fault had begun.");
  }
}

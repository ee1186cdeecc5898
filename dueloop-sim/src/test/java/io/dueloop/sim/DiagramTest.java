package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.net.Connection;
import io.dueloop.net.UdpSocket;
import io.dueloop.task.Async;
import io.dueloop.testing.Browser;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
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
      const dots = [], tips = [];
      pen.arc = (x, y) => dots.push([x, y]);
      pen.lineTo = (x, y) => pen.getLineDash().length && tips.push([x, y]);
      pen.scale = () => { labels.clear(); dots.length = tips.length = 0; };
      const zoomAt = (x) => canvas.dispatchEvent(new WheelEvent("wheel",
        { clientX: canvas.getBoundingClientRect().left + x, deltaY: -2000, ctrlKey: true }));
      const hasLine = (colour, kind) =>
        lines.has(`${getComputedStyle(canvas).getPropertyValue(colour)} ${kind}`);
      const press = (key, shiftKey) =>
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, bubbles: true }));
      const search = (query) => {
        $("#search").focus(); $("#search").select(); document.execCommand("insertText", false, query);
      };
      const placeOf = (start) => [...labels].find(([label]) => label.startsWith(start))[1];
      const click = (css) => { labels.clear(); lines.clear(); $(css).click(); };
      const sayLabels = () => labels.forEach((_, label) => say(label));
      const pointAt = (label) => {
        const { left, top } = canvas.getBoundingClientRect(), [x, y] = placeOf(label);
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
            click("#zoom-all"); pointAt("ping"); pointAt("late\\\\n"); pointAt("KILL");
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
            const lineAt = (end) => all("#events li").at(end).innerText;
            const sayIfAtFailure = () => say(labels.has("FAILURE") && labels.has("line 25000\\\\n"));
            sayIfAtFailure(); say(hasLine("--held", "broken"));
            click("#zoom-all"); text("#range"); text("#events-note");
            say($("#dropped").hidden || !labels.has("earlier events were not kept")); say(hasLine("--held", "broken"));
            click("#causes"); click("#true-scale"); click("#to-failure"); sayIfAtFailure();
            click("#faults button"); say(labels.has("PARTITION") && !labels.has("FAILURE"));
            click("#causes"); click("#zoom-all"); click("#first"); text("#events-note");
            click("#later"); text("#events-note");
            click("#faults button"); for (let i = 0; i < 6; i++) { press("-"); }
            say(parseFloat(lineAt(0)) < 40 && parseFloat(lineAt(-1)) > 40);
            search("line 20000"); text("#found"); say(labels.has("line 20000\\\\n"));
            """);
    assertThat(said).hasSize(13).startsWith("true", "false");
    assertThat(said.get(2)).endsWith("zoom in to see every event");
    assertThat(said.get(3)).matches("[\\d,]+ to (1\\d\\d,\\d+) of \\1 events\\.");
    assertThat(said.subList(4, 8)).containsExactly("false", "true", "true", "true");
    assertThat(said.get(8)).startsWith("1 to 100 of");
    assertThat(said.get(9)).startsWith("101 to 200 of");
    assertThat(said.get(10)).as("the list opens around the fault").isEqualTo("true");
    assertThat(said.get(11)).startsWith("Match 1 of ").endsWith("\"line 20000\\n\"");
    assertThat(said.get(12)).isEqualTo("true");
  }

  /** The store forces and writes in one instant. It loses power, and fails as it boots again. */
  private static void lostWrite(Simulation sim) {
    AtomicBoolean hasBooted = new AtomicBoolean();
    SimHost db =
        sim.host(
            "db",
            host -> {
              Path log = host.disk().resolve("log");
              if (hasBooted.getAndSet(true)) {
                host.note("recovers");
                assertThat(Files.exists(log) ? Files.size(log) : 0).isEqualTo(35);
                return;
              }
              try (FileChannel file = FileChannel.open(log, CREATE, WRITE)) {
                Async.sleep(Duration.ofMillis(100));
                file.force(true);
                file.write(ByteBuffer.allocate(35).put(33, (byte) '"').put(34, (byte) 0xfe));
              }
            });
    sim.inject(fault(Fault.Kind.POWER_LOSS, db, 1, 1));
    sim.client("app", host -> sleepUntil(sim, 3));
  }

  @Test
  void labelsKeepTheirOrderAndTheirTimeAndAWriteShowsAllItsBytes() throws Exception {
    List<String> said =
        use(
            failure(50, DiagramTest::lostWrite),
            """
            const isAbove = (a, b) => placeOf(a)[0] === placeOf(b)[0] && placeOf(a)[1] < placeOf(b)[1];
            const isAtItsTime = (label) => dots.some(([x]) => Math.abs(placeOf(label)[0] - 6 - x) < 4);
            click("#zoom-all");
            for (let i = 0; i < 2; i++) {
              say([isAbove("forces", "writes"), placeOf("recovers")[0] <= placeOf("FAILURE")[0]]);
              say([isAtItsTime("loses"), isAtItsTime("recovers")]);
              click("#true-scale");
            }
            pointAt("writes");
            """);
    assertThat(said).hasSize(5);
    assertThat(said.subList(0, 4)).containsOnly("true,true");
    assertThat(said.get(4)).contains("\"" + "\\x00".repeat(33) + "\\x22\\xfe\"");
  }

  @Test
  void aMessageOnItsWayPointsAtItsReceiverAndIsListedWhileItsArrowIsInView() throws Exception {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              sim.inject(fault(PARTITION, echo(sim), 1, 9));
              List.of("b", "c", "d", "e").forEach(name -> sim.host(name, host -> {}));
              sim.client(
                  "app",
                  host -> {
                    Connection connection = connect();
                    sleepUntil(sim, 2);
                    connection.write("stuck");
                    sleepUntil(sim, 3);
                    throw new IllegalStateException("no answer");
                  });
            });
    List<String> said =
        use(
            failure,
            """
            click("#zoom-all");
            say(Math.abs(tips[0][1] - placeOf("echo")[1]) <= 2);
            const selected = all("#events li").find((it) => it.innerText.includes("stuck"));
            getSelection().selectAllChildren(selected);
            scrollTo(0, 300); dispatchEvent(new Event("scroll")); pointAt("stuck");
            zoomAt(placeOf("stuck")[0] + 20);
            say(getSelection()); text("#events");
            """);
    assertThat(said).hasSize(4).startsWith("true");
    assertThat(said.subList(1, 4))
        .allMatch(line -> line.contains("\"stuck\"") && line.contains("has not arrived"));
  }

  @Test
  void itFindsTextAndJumpsBetweenTheFaultsAndTheFailure() throws Exception {
    List<String> said =
        use(
            failure(1, DiagramTest::partitionAndCrash),
            """
            press("p"); text("#found"); click("#previous"); text("#found"); press("n"); text("#found");
            press("f"); text("#found");
            search("APP SENDS"); text("#found"); press("Enter"); text("#found"); text("#events .focus");
            press("Enter", true); text("#found");
            search("a"); text("#found");
            search("(.*"); text("#found"); press("Escape"); say(all(".match").length);
            """);
    assertThat(said).hasSize(11).endsWith("No event that is shown has that text.", "0");
    assertThat(said.get(0)).startsWith("2 of 3: KILL of bystander").isEqualTo(said.get(2));
    assertThat(said.get(1)).startsWith("1 of 3: PARTITION of echo");
    assertThat(said.get(3)).startsWith("3 of 3: ").contains("'app' threw");
    assertThat(said.get(4)).startsWith("Match 1 of 2: app sends").isEqualTo(said.get(7));
    assertThat(said.get(5)).startsWith("Match 2 of 2: app sends");
    assertThat(said.get(6)).contains("app sends", "late");
    assertThat(said.get(8)).as("a whole word comes first").contains("app loses a datagram");
  }

  @Test
  void everyFailureIsShownAndTheEarliestComesFirst() throws Exception {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              sim.host(
                  "db",
                  host -> {
                    Async.spawn(
                        () -> {
                          sleepUntil(sim, 1);
                          throw new IllegalStateException("the cause");
                        });
                    Async.sleep(Duration.ofHours(1));
                  });
              sim.client(
                  "app",
                  host -> {
                    for (int i = 1; i <= 200; i++) {
                      sleepUntil(sim, i / 10.0);
                      host.note("waits");
                    }
                    throw new IllegalStateException("the effect");
                  });
            });
    List<String> said =
        use(
            failure,
            """
            text("#failures");
            const sayInSight = () => say([labels.has("FAILURE"), labels.has("FAILURE 2")]);
            click("#to-failure"); sayInSight(); pointAt("FAILURE"); click("#next"); sayInSight();
            click("#causes"); click("#zoom-all"); sayInSight();
            """);
    assertThat(said).hasSize(6).endsWith("false,true", "true,true");
    assertThat(said.get(0)).startsWith("1.0").contains("db fails", "the cause");
    assertThat(said.get(1)).startsWith("20.0").contains("app fails", "the effect");
    assertThat(said.get(2)).isEqualTo("true,false");
    assertThat(said.get(3)).contains("the cause");
  }

  @Test
  void afterBackThePictureAgreesWithTheControls() throws Exception {
    Path diagram = failure(1, DiagramTest::partitionAndCrash).diagram();
    List<String> said =
        Browser.useAfterBack(
            Files.copy(diagram, folder.resolve("page.html")),
            900,
            HELPERS,
            "click('#causes'); click('#true-scale'); search('gives up');",
            """
            say([$("#causes").checked, $("#true-scale").checked, $("#search").value]);
            click("#zoom-all"); say([labels.has("echo"), labels.has("bystander"), labels.has("5 s")]);
            text("#found");
            """);
    assertThat(said)
        .containsExactly(
            "true,true,gives up", "true,false,true", "Match 1 of 1: app notes: gives up");
  }

  @Test
  void itOpensAtTheOperationsThatNoOrderExplainsWhichStayText() throws Exception {
    List<String> said =
        use(
            failure(1, sim -> HistoryInSimulationTest.staleRead(sim, HOSTILE)),
            """
            press("-"); say(labels.has("FAILURE"));
            say([hasLine("--ink", "solid"), hasLine("--fault", "broken"), hasLine("--red", "solid")]);
            pointAt("WRITE"); say(document.images.length); text("#operations");
            press("f"); say([...labels.keys()].filter((label) => label.startsWith("◂")).length);
            """);
    assertThat(said).hasSize(9).startsWith("false", "true,true,true").endsWith("3");
    assertThat(said.get(2))
        .endsWith("on writer: WRITE " + HOSTILE + " 2 -> ok")
        .isEqualTo(said.get(4));
    assertThat(said.get(3)).isEqualTo("0");
    assertThat(said.get(7)).endsWith("on reader: READ " + HOSTILE + " -> 2");
  }

  @Test
  void aFaultOfOneLinkNamesItsFarSideAndEveryOtherKindAndAnExitHaveABand() throws Exception {
    SimulationFailure failure =
        failure(
            1,
            sim -> {
              SimHost a = sim.host("a", host -> {});
              SimHost b = sim.host("b", host -> {});
              SimHost c = sim.host("c", host -> {});
              sim.inject(
                  Fault.between(PARTITION, a, c)
                      .at(Duration.ofSeconds(1))
                      .lasting(Duration.ofSeconds(2)));
              sim.inject(
                  Fault.between(Fault.Kind.ONE_WAY, b, a)
                      .at(Duration.ofSeconds(4))
                      .lasting(Duration.ofSeconds(1)));
              int second = 6;
              for (Fault.Kind kind : EnumSet.range(Fault.Kind.STALL, Fault.Kind.NEW_ADDRESS)) {
                sim.inject(
                    Fault.of(kind, List.of(a, b, c).get(second % 3))
                        .at(Duration.ofSeconds(second++))
                        .lasting(Duration.ofMillis(900)));
              }
              sim.client(
                  "app",
                  host -> {
                    sleepUntil(sim, 14);
                    b.exit();
                    sleepUntil(sim, 16);
                    throw new IllegalStateException("the end");
                  });
            });
    assertThat(use(failure, "click('#zoom-all'); sayLabels();"))
        .contains("PARTITION with a", "PARTITION with c", "ONE_WAY to a", "ONE_WAY from b", "exit")
        .contains("STALL", "DISK_SLOW", "DISK_ERROR", "DISK_FULL", "CORRUPT", "WIPE", "NEW_ADDRESS")
        .doesNotContain("PARTITION", "ONE_WAY");
  }

  @Test
  void aRunWithNoHostIsAPageToo() throws Exception {
    SimulationFailure failure = failure(1, sim -> sim.sometimes("it rains", false));
    assertThat(use(failure, "click('#zoom-in'); say($('#causes').disabled); text('#faults');"))
        .containsExactly("true", "No fault had begun.");
  }
}

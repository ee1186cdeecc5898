package io.dueloop.trace;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopObserver;
import io.dueloop.Stall;
import io.dueloop.internal.job.TraceSink;
import io.dueloop.internal.util.Nanos;
import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Opens the page in a {@link Browser}, and uses it. */
@EnabledIfSystemProperty(named = "chromium", matches = ".+")
class PageTest extends LoopFixture {
  private static final String HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><!--";
  private static final String PREFIX = "com.example.orders.inbound.connection-handler-";

  private final List<Stall> stalls = new CopyOnWriteArrayList<>();

  @TempDir Path folder;

  private List<String> use(Timeline timeline, String steps) throws Exception {
    Path page = folder.resolve("page.html");
    timeline.writeHtml(page);
    return PageDriver.use(page, steps);
  }

  private EventLoop watchedLoop(String name, Duration threshold) {
    LoopObserver observer =
        new LoopObserver() {
          @Override
          public void stallStarted(Stall stall) {
            stalls.add(stall);
          }
        };
    return build(
        EventLoop.builder().clock(clock).name(name).stallThreshold(threshold).observer(observer));
  }

  /** Keeps the loop for that much virtual time, and until the watchdog has seen it here. */
  private void stallFor(Duration time) {
    clock.advance(time);
    int before = stalls.size();
    Threads.waitUntil(
        () ->
            stalls.stream()
                .skip(before)
                .anyMatch(stall -> stall.stack().toString().contains("stallFor")));
  }

  /**
   * 200 tasks take turns for 6 s. Each works for 0.1 ms in 60, so the loop waits for two thirds.
   */
  private Timeline recordWorkers(EventLoop on) {
    Timeline timeline = Timeline.record(on);
    for (int i = 0; i < 200; i++) {
      Duration offset = ofNanos(300_000L * (i + 1));
      Async.spawn(
          on,
          PREFIX + i + "-of-the-primary-region",
          () -> {
            Async.sleep(offset);
            while (on.time() < ofSeconds(6).toNanos()) {
              clock.advance(ofNanos(100_000));
              Async.sleep(ofNanos(59_900_000));
            }
          });
    }
    return timeline;
  }

  @Test
  void anyTaskCanBeFoundAndPinnedAndKeepsItsRowAtEveryZoom() throws Exception {
    Timeline timeline = recordWorkers(loop);
    Async.spawn(loop, "twin", () -> {});
    Async.spawn(loop, "twin", () -> {});
    loop.runUntilIdle();
    List<String> said =
        use(
            timeline,
            """
            const found = new Set();
            for (let i = 0; i < 12; i++) { press("+"); }
            for (let i = 0; i < 200; i++) { search(`HANDLER-${i}-`); found.add(taskRows().join()); }
            say(found.size); text("#tasks-note");
            search("nobody"); text("#tasks-note");
            search("handler-137"); press("Enter");
            search("twin"); say(taskRows().slice(1)); fire(MouseEvent, "click", label("#202")); press("Escape");
            press("0"); say(taskRows().slice(0, 2));
            for (let i = 0; i < 20; i++) { press("+"); }
            say(taskRows().slice(0, 2)); pointAt(label("137"));
            fire(MouseEvent, "click", label("137")); say(taskRows()[0]);
            """);
    assertThat(said)
        .containsExactly(
            "200",
            "Enter pins the first match, or click a name.",
            "No task has that in its name.",
            "twin #201,twin #202",
            "com.exampl…tion-handler-137-of-t…,twin #202",
            "com.exampl…tion-handler-137-of-t…,twin #202",
            PREFIX
                + "137-of-the-primary-region #138 It ran for 10 ms, in 102 steps. Click to unpin it.",
            "twin #202");
  }

  @Test
  void aWholeWordWinsOverABusierTaskAndTheSearchStillHoldsAfterBack() throws Exception {
    Timeline timeline = Timeline.record(loop);
    Async.spawn(loop, "serve request-3 (a+b)", () -> clock.advance(ofMillis(1)));
    Async.spawn(loop, "serve request-33 (a+b)", () -> clock.advance(ofMillis(500)));
    Async.spawn(loop, "other", () -> clock.advance(ofMillis(1)));
    loop.runUntilIdle();
    Path page = folder.resolve("page.html");
    timeline.writeHtml(page);
    List<String> said =
        PageDriver.useAfterBack(
            page,
            "press('/'); document.execCommand('insertText', false, 'other');",
            """
            say($("#search").value); say(taskRows()); press("Escape"); $("#search").blur();
            press("+"); press("+"); search("request-3"); press("Enter"); say(taskRows()[0]);
            search("(A+"); say(taskRows().length);
            """);
    assertThat(said).containsExactly("other", "other", "serve request-3 (a+b)", "2");
  }

  @Test
  void theLoopsRowIsColouredInProportionToTime() throws Exception {
    Timeline timeline = recordWorkers(loop);
    loop.runUntilIdle();
    List<String> said =
        use(
            timeline,
            """
            const [task, timer, idle] = ["--green", "--amber", "--rule"].map((colour) => pixels(colour, 300, 1200));
            say(task / (task + timer + idle)); say(timer); pointAt({ x: 700, y: label("Loop").y });
            """);
    assertThat(Double.parseDouble(said.get(0))).isBetween(0.30, 0.36);
    assertThat(said.get(1)).isEqualTo("0");
    assertThat(said.get(2)).matches("\\d+ runs in .* waiting 6\\d%, task steps 3\\d% .*");
  }

  @Test
  void aStallIsOneIncidentAndHidesNoShorterHoldUp() throws Exception {
    EventLoop watched = watchedLoop("busy", ofSeconds(1));
    Timeline timeline = recordWorkers(watched);
    Async.spawn(
        watched,
        "export",
        () -> {
          Async.sleep(ofSeconds(1));
          clock.advance(ofMillis(80));
        });
    Async.spawn(
        watched,
        "report",
        () -> {
          Async.sleep(ofSeconds(2));
          stallFor(ofSeconds(3));
        });
    watched.runUntilIdle();
    List<String> said =
        use(
            timeline,
            """
            all("#incidents tbody tr").slice(0, 2).forEach((row) => say(row.innerText));
            say($("#incidents tbody tr:nth-child(2)").getBoundingClientRect().bottom < 625);
            say(pixels("--red") > 10000); say(taskRows()[0]);
            all("#incidents .link")[1].click(); text("#range"); say(taskRows()[0]);
            $("#incidents summary").click(); text("#incidents pre");
            """);
    assertThat(said.get(0))
        .matches("1 task 'report' at .* 3,000 ms \\(.* of real time\\) (199|200) [23],\\d{3}.* ms");
    assertThat(said.get(1))
        .matches("2 task 'export' Not reported as a stall.* 1,000 ms 80 ms 200 (79|80).* ms");
    assertThat(said.subList(2, 7))
        .containsExactly("true", "true", "report", "980 ms to 1,100 ms", "export");
    assertThat(said.get(7)).contains("PageTest.stallFor(");
  }

  @Test
  void aCulpritThatStallsAgainAndAgainHidesNoOther() throws Exception {
    EventLoop watched = watchedLoop("stalling", ofMillis(20));
    Timeline timeline = Timeline.record(watched);
    Async.spawn(
        watched,
        "often",
        () -> {
          for (int i = 0; i < 30; i++) {
            stallFor(ofSeconds(100 + i));
            Async.sleep(ofSeconds(1));
          }
          Async.spawn(watched, "once", () -> clock.advance(ofSeconds(50)));
        });
    watched.runUntilIdle();
    List<String> said =
        use(
            timeline,
            """
            const listed = () => all("#incidents tbody tr").map((row) => `${row.cells[0].innerText} ${row.querySelector(".link").innerText}`);
            say(listed().slice(0, 4)); say($("#incidents tbody tr").cells[3].innerText);
            $("#more").click(); say(listed().filter((row) => row.endsWith("'often'")).length >= 30); text("#more");
            """);
    assertThat(said).hasSize(4).endsWith("true", "hidden");
    assertThat(said.get(0))
        .isEqualTo("1 task 'often',2 task 'often',3 task 'often',31 task 'once'");
    assertThat(said.get(1)).startsWith("129,000 ms");
  }

  private static TraceSink.Run timer(long dueMillis, long startMillis) {
    long start = startMillis * Nanos.MILLI;
    return new TraceSink.Run("tick", 0, null, start, start, dueMillis * Nanos.MILLI, 0, List.of());
  }

  /** No test can make a loop oversleep, so this one gives the page's writer the events. */
  @Test
  void aLateWakeUpIsAnIncidentWithNoCulprit() throws Exception {
    List<TraceSink.Event> events =
        List.of(
            timer(0, 100),
            new TraceSink.Wait(100 * Nanos.MILLI, 540 * Nanos.MILLI),
            timer(500, 540),
            timer(520, 540),
            timer(600, 620));
    Path page = folder.resolve("page.html");
    try (Writer out = Files.newBufferedWriter(page)) {
      Page.write(new Recording("sleepy", false, 100 * Nanos.MILLI, 0, events), out);
    }
    List<String> said = PageDriver.use(page, "text('#incidents tbody tr'); text('#virtual');");
    assertThat(said).hasSize(4).endsWith("hidden");
    assertThat(said.get(0)).startsWith("1 Unknown: before").endsWith("0 ms 100 ms 1 100 ms");
    assertThat(said.get(1))
        .startsWith("2 No culprit: the loop woke late")
        .endsWith("500 ms 40 ms 2 40 ms");
    assertThat(said.get(2))
        .startsWith("3 No culprit: no callback was running")
        .endsWith("600 ms 20 ms 1 20 ms");
  }

  @Test
  void manyShortRunsAreOneIncident() throws Exception {
    Timeline timeline = Timeline.record(loop);
    for (int i = 0; i < 100; i++) {
      Async.spawn(loop, "parser", () -> clock.advance(ofMillis(2)));
    }
    loop.callLater(ofMillis(10), () -> {});
    loop.runUntilIdle();
    assertThat(use(timeline, "text('#incidents tbody tr');"))
        .containsExactly(
            "1 No single culprit: 96 short runs The largest share, 100%, went to task 'parser'. 10 ms 190 ms 1 190 ms");
  }

  @Test
  void theTooltipDescribesWhatIsPointedAtWhichIsHighlighted() throws Exception {
    Timeline timeline = Timeline.record(loop);
    for (int i = 1; i <= 8; i++) {
      Duration delay = ofMillis(100L * i);
      Async.spawn(loop, "sleeper-" + i, () -> Async.sleep(delay));
    }
    Async.spawn(loop, "hog", () -> clock.advance(ofSeconds(1)));
    loop.runUntilIdle();
    List<String> said =
        use(
            timeline,
            """
            const isMarked = ({ x, y }) => {
              const [box, chart] = [$("#highlight"), canvas].map((each) => each.getBoundingClientRect());
              return box.left <= chart.left + x && chart.left + x <= box.right && box.top <= chart.top + y && chart.top + y <= box.bottom;
            };
            const timers = labels.filter(({ text }) => text.includes(" late: "));
            for (const timer of timers) { say(timer.text); pointAt(timer); say(timers.map(isMarked)); }
            pointAt(label("task 'hog'")); pointAt({ x: 1270, y: label("sleeper-1'").y });
            const { right, bottom } = $("#tooltip").getBoundingClientRect();
            say(right <= innerWidth && bottom <= innerHeight);
            pointAt({ x: 600, y: 5 }); text("#highlight");
            pointAt(label("task 'hog'")); press("+"); text("#tooltip");
            """);
    for (int i = 0; i < 3; i++) {
      String name = "the sleep of task 'sleeper-" + (i + 1) + "'";
      String late = (900 - 100 * i) + " ms late";
      assertThat(said.get(3 * i)).isEqualTo(late + ": " + name);
      assertThat(said.get(3 * i + 1)).startsWith(name).endsWith("ran " + late + ".");
      assertThat(said.get(3 * i + 2)).isEqualTo((i == 0) + "," + (i == 1) + "," + (i == 2));
    }
    String hog = "task 'hog' From 0 ms, for 1,000 ms. Then it has ended.";
    assertThat(said.subList(9, said.size()))
        .containsExactly(hog, said.get(1), "true", "hidden", "hidden", hog, "hidden");
  }

  @Test
  void namesStayText() throws Exception {
    EventLoop watched = watchedLoop(HOSTILE, ofMillis(20));
    Timeline timeline = Timeline.record(watched);
    Async.spawn(watched, HOSTILE, () -> stallFor(ofSeconds(100)));
    watched.runUntilIdle();
    List<String> said =
        use(
            timeline,
            """
            say(document.title); say($("#incidents .link").innerText); pointAt(label("task '<"));
            search("<img"); say(taskRows().length); say(document.images.length);
            """);
    assertThat(said)
        .hasSize(5)
        .startsWith("Timeline of " + HOSTILE, "task '" + HOSTILE + "'")
        .endsWith("1", "0");
    assertThat(said.get(2)).startsWith("task '" + HOSTILE).contains("stalled the loop");
  }

  @Test
  void aFullRecordingSaysWhatWasDroppedAndZoomsAndMoves() throws Exception {
    Timeline timeline = Timeline.record(loop);
    for (int i = 0; i < 100; i++) {
      Async.spawn(
          loop,
          () -> {
            for (int tick = 1; tick <= 600; tick++) {
              Async.sleepUntil(ofSeconds(tick).toNanos());
              clock.advance(ofMillis(1));
            }
          });
    }
    loop.runUntilIdle();
    List<String> said =
        use(
            timeline,
            """
            const wheel = (more) => fire(WheelEvent, "wheel", { x: 500, y: 40 }, more);
            text("#summary"); text("#dropped"); text("#virtual"); text("#incidents-note"); text("#range");
            press("+"); text("#range"); press("ArrowRight"); text("#range");
            say(wheel({ deltaY: 2000 })); text("#range");
            search("a"); press("-"); text("#range");
            say(wheel({ deltaY: 2000, ctrlKey: true })); text("#range");
            """);
    assertThat(said).hasSize(12);
    assertThat(said.get(0)).matches("100,000 events in [\\d,]+ ms of virtual time .* 100 tasks .*");
    assertThat(said.get(1)).contains("dropped 20,700 older events");
    assertThat(said.get(2)).startsWith("This loop has a virtual clock");
    assertThat(said.get(3)).startsWith("None among the events that were kept.");
    assertThat(said.get(4)).endsWith(" ms to 600,100 ms");
    assertThat(said.subList(4, 7)).doesNotHaveDuplicates();
    assertThat(said.subList(7, 12))
        .as("the plain wheel is left to the page, and typing to the search")
        .containsExactly("true", said.get(6), said.get(6), "false", said.get(4));
  }

  @Test
  void anEmptyRecordingSaysSoAndGivesNoAllClear() throws Exception {
    assertThat(use(Timeline.record(realLoop()), "press('+'); text('body');"))
        .singleElement()
        .asString()
        .contains("Nothing was recorded.")
        .doesNotContain("Incidents", "µs", " ms");
  }

  @Test
  void runsThatTakeNoVirtualTimeCanStillBePointedAt() throws Exception {
    Timeline timeline = Timeline.record(loop);
    Async.spawn(loop, "instant", () -> {});
    loop.runUntilIdle();
    List<String> said =
        use(timeline, "text('#summary'); pointAt({ x: 130, y: label('instant').y });");
    assertThat(said.get(0)).startsWith("1 event in 0 ms of virtual time");
    assertThat(said.get(1)).startsWith("task 'instant' From 0 ms, for 0 ms.");
  }
}

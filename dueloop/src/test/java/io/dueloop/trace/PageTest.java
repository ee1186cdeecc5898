package io.dueloop.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopObserver;
import io.dueloop.Stall;
import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Opens the page in the browser that {@code -Dchromium=COMMAND} names, and uses it. */
@EnabledIfSystemProperty(named = "chromium", matches = ".+")
class PageTest extends LoopFixture {
  private static final String HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><!--";

  @TempDir Path folder;

  /** Returns what the steps, which are JavaScript, pass to say(), and any error of the page. */
  private List<String> use(Timeline timeline, String steps) throws Exception {
    Path page = folder.resolve("page.html");
    timeline.writeHtml(page);
    String driver =
        """
        <script>
        const said = [], say = (text) => said.push(text), $ = (css) => document.querySelector(css);
        const text = (css) => say($(css).innerText);
        const pixels = (...rgb) => {
          const { data } = $("canvas").getContext("2d").getImageData(0, 0, 2000, 2000);
          return data.filter((_, i) => i % 4 === 0 && rgb.every((c, k) => data[i + k] === c)).length;
        };
        const fire = (Type, name, x, y, more) => {
          const { left, top } = $("canvas").getBoundingClientRect();
          $("canvas").dispatchEvent(new Type(name, { clientX: left + x, clientY: top + y, ...more }));
        };
        onerror = say;
        onload = () => {
          try { STEPS } catch (error) { say(error); }
          document.documentElement.textContent = "SAID" + encodeURIComponent(said.join("\\n")) + "SAID";
        };
        </script>
        """;
    Files.writeString(page, driver.replace("STEPS", steps), StandardOpenOption.APPEND);
    Path dom = folder.resolve("dom.html");
    String flags =
        "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
            + " --disable-background-networking --disable-component-update --window-size=1200,900";
    ProcessBuilder builder = new ProcessBuilder(System.getProperty("chromium"));
    builder.command().addAll(List.of(flags.split(" ")));
    builder
        .command()
        .addAll(List.of("--user-data-dir=" + folder.resolve("profile"), page.toUri().toString()));
    Process browser =
        builder.redirectOutput(dom.toFile()).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    try {
      assertThat(browser.waitFor(90, SECONDS)).isTrue();
    } finally {
      browser.destroyForcibly();
    }
    return URLDecoder.decode(Files.readString(dom).split("SAID", -1)[1], UTF_8).lines().toList();
  }

  @Test
  void aStallIsRedAndIsTheCulpritOfTheLateTimerAndNamesStayText() throws Exception {
    List<Stall> stalls = new CopyOnWriteArrayList<>();
    LoopObserver observer =
        new LoopObserver() {
          @Override
          public void stallStarted(Stall stall) {
            stalls.add(stall);
          }
        };
    EventLoop watched =
        build(
            EventLoop.builder()
                .clock(clock)
                .name(HOSTILE)
                .stallThreshold(ofMillis(20))
                .observer(observer));
    Timeline timeline = Timeline.record(watched);
    Async.spawn(
        watched,
        HOSTILE,
        () -> {
          clock.advance(ofSeconds(3));
          Threads.waitUntil(() -> !stalls.isEmpty());
        });
    watched.callLater(ofSeconds(2), () -> {});
    watched.runUntilIdle();
    List<String> said =
        use(
            timeline,
            """
        say(document.title); say(document.images.length); text("#late tbody tr"); say($("#dropped").hidden);
        say(pixels(207, 43, 43) > 10000); say(pixels(184, 110, 0) > 300);
        fire(PointerEvent, "pointermove", 500, 39); text("#detail"); text("#stalls");
        """);
    assertThat(said.subList(0, 6))
        .containsExactly(
            "Timeline of " + HOSTILE,
            "0",
            "a lambda in "
                + getClass().getName()
                + "\t2.000000 s\t3.000000 s\t1 s\t"
                + HOSTILE
                + ", for 1 s",
            "true",
            "true",
            "true");
    assertThat(said.get(6))
        .startsWith(HOSTILE + " · at 0.000000 s for 3 s")
        .contains("stalled the loop");
    assertThat(said)
        .containsSequence(stalls.get(0).stack().stream().map(frame -> "at " + frame).toList());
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
        text("#summary"); text("#dropped"); text("#range");
        $("#zoom-in").click(); text("#range");
        fire(KeyboardEvent, "keydown", 0, 0, { key: "ArrowRight", bubbles: true }); text("#range");
        fire(WheelEvent, "wheel", 130, 40, { deltaY: 2000, ctrlKey: true }); text("#range");
        fire(WheelEvent, "wheel", 130, 40, { deltaY: -2000, ctrlKey: true }); text("#range");
        say(pixels(23, 135, 107) > 500); $("#zoom-all").click(); text("#range"); text("#late-note");
        """);
    assertThat(said).hasSize(10);
    assertThat(said.get(0)).startsWith("100,000 events in ").contains("100 tasks");
    assertThat(said.get(1)).contains("dropped 20,700 older events");
    assertThat(said.subList(2, 5)).doesNotHaveDuplicates();
    assertThat(said.get(2))
        .endsWith(" to 600.1 s")
        .isEqualTo(said.get(5))
        .isEqualTo(said.get(8))
        .isNotEqualTo(said.get(6));
    assertThat(said.get(7)).isEqualTo("true");
    assertThat(said.get(9)).isEqualTo("No timer was late.");
  }

  @Test
  void anEmptyRecordingIsAPageToo() throws Exception {
    assertThat(use(Timeline.record(loop), "text('#stalls-note'); $('#zoom-in').click();"))
        .containsExactly("Nothing stalled the loop.");
  }
}

package io.dueloop.trace;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@OnEachKind
class TimelineTest extends LoopFixture {
  @TempDir Path folder;

  TimelineTest(TaskThreads threads) {
    super(threads);
  }

  private record Hog(VirtualClock clock) implements Runnable {
    @Override
    public void run() {
      clock.advance(ofMillis(30));
    }
  }

  private JsonNode trace(Timeline timeline) throws IOException {
    Path file = folder.resolve("trace.json");
    timeline.writeTraceJson(file);
    return new JsonMapper().readTree(file);
  }

  /** Each as "phase kind name@ms". */
  private List<String> events(Timeline timeline) throws IOException {
    return trace(timeline)
        .get("traceEvents")
        .valueStream()
        .skip(1)
        .map(
            e ->
                e.get("ph").asString()
                    + " "
                    + e.get("cat").asString()
                    + " "
                    + e.get("name").asString().replace(getClass().getName(), "")
                    + "@"
                    + (long) e.get("ts").asDouble() / 1000)
        .toList();
  }

  @Test
  void itHasCallbacksWaitsAndTheLatenessOfTimers() throws IOException {
    try (Timeline timeline = Timeline.record(loop)) {
      loop.callLater(ofMillis(10), new Hog(clock));
      loop.callLater(ofMillis(20), () -> {});
      loop.callSoon(() -> {}).cancel();
      loop.runUntilIdle();
      assertThat(events(timeline))
          .containsExactly(
              "X idle waiting@0",
              "X timer $Hog@10",
              "X timer a lambda in @40",
              "b late late: a lambda in @20",
              "e late late: a lambda in @40");
      assertThat(trace(timeline).at("/traceEvents/2/dur").asDouble()).isEqualTo(30_000);
      assertThat(trace(timeline).at("/traceEvents/3/args/deadline").asDouble()).isEqualTo(20_000);
    }
  }

  @Test
  void itHasEachStepOfATaskAndWhatItAwaits() throws IOException {
    try (Timeline timeline = Timeline.record(loop)) {
      Async.spawn(loop, "a", () -> Async.sleep(ofMillis(5)));
      Async.spawn(loop, "b", () -> Async.sleep(ofHours(1)));
      loop.runFor(ofMillis(7));
      assertThat(events(timeline))
          .containsExactly(
              "X task a@0",
              "X task b@0",
              "X idle waiting@0",
              "X timer the sleep of task 'a'@5",
              "X task a@5",
              "b await a@0",
              "e await a@5",
              "X idle waiting@5",
              "b await b@0",
              "e await b@7");
      assertThat(trace(timeline).at("/traceEvents/1/args/awaits").asString())
          .startsWith("a sleep until 5");
    }
  }

  @Test
  void aFullBufferDropsTheOldestAndSaysSo() throws IOException {
    try (Timeline timeline = Timeline.record(loop, 2)) {
      IntStream.range(0, 5).forEach(i -> loop.callSoon(new Hog(clock)));
      loop.runUntilIdle();
      assertThat(events(timeline)).containsExactly("X callback $Hog@90", "X callback $Hog@120");
      assertThat(trace(timeline).at("/otherData/dropped").asInt()).isEqualTo(3);
    }
  }

  @Test
  void anyNameComesBackAsItWas() throws IOException {
    String name = "</script><!-- \"\\\n\u2028 é 😀 \ud800";
    try (Timeline timeline = Timeline.record(loop)) {
      Async.spawn(loop, name, () -> {});
      loop.runUntilIdle();
      assertThat(events(timeline)).containsExactly("X task " + name + "@0");
    }
  }

  @Test
  void oneTimelineRecordsAtATimeAndAClosedOneKeepsWhatItHas() throws IOException {
    Timeline first = Timeline.record(loop);
    assertThatIllegalStateException()
        .isThrownBy(() -> Timeline.record(loop))
        .withMessageContaining("Close that one first");
    loop.callSoon(new Hog(clock));
    loop.runUntilIdle();
    first.close();
    try (Timeline second = Timeline.record(loop)) {
      first.close();
      loop.callSoon(new Hog(clock));
      loop.runUntilIdle();
      assertThat(events(first)).containsExactly("X callback $Hog@0");
      assertThat(events(second)).containsExactly("X callback $Hog@30");
    }
  }
}

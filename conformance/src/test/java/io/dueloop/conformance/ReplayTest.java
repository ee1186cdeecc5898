package io.dueloop.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.TaskThreads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {
  private static final String LATER =
      """
      {"name":"n","program":[["later","a",5,[]],["run"]],\
      "trace":[[5,"a"],[5,"main run"],[5,"main end"]]}""";

  @TempDir Path folder;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  @ParameterizedTest
  @CsvSource({"loop.jsonl, 333", "tasks.jsonl, 464", "sync.jsonl, 341", "queues.jsonl, 200"})
  void everyRecordedScenarioGivesAsynciosTraceOnEachKindOfThread(String file, int count) {
    for (TaskThreads threads : TaskThreads.values()) {
      if (threads.isAvailable()) {
        out.reset();
        int status = Replay.run(List.of(file), threads, new PrintStream(out, true, UTF_8));
        assertThat(lines()).as(threads.name()).containsExactly(count + " passed, 0 failed");
        assertThat(status).isZero();
      }
    }
  }

  @Test
  void aFailureShowsItsFirstDifferingEntry() throws IOException {
    String file = write(LATER + "\n" + LATER.replace("[5,\"main run", "[6,\"main run"));
    assertThat(replay(file)).isEqualTo(1);
    assertThat(lines())
        .containsExactly(
            file + ":2: n: entry 1 is [5, \"main run\"], asyncio gives [6, \"main run\"]",
            "1 passed, 1 failed");
  }

  @Test
  void aFileSavedOnWindowsReadsTheSame() throws IOException {
    assertThat(replay(write("\uFEFF" + LATER + "\r\n\r\n" + LATER + "\r\n"))).isZero();
    assertThat(lines()).containsExactly("2 passed, 0 failed");
  }

  @Test
  void badInputFailsByNameAndTheRestIsStillReplayed() throws IOException {
    String file = write("{oops\n" + LATER.replace("later", "sooner") + "\n" + LATER);
    assertThat(replay("absent.jsonl", file)).isEqualTo(1);
    assertThat(out.toString(UTF_8))
        .contains("absent.jsonl: cannot be read", file + ":1: is not a scenario", "sooner")
        .contains("1 passed, 3 failed");
  }

  private String write(String text) throws IOException {
    return Files.writeString(folder.resolve("s.jsonl"), text).toString();
  }

  private int replay(String... files) {
    return Replay.run(List.of(files), TaskThreads.PLATFORM, new PrintStream(out, true, UTF_8));
  }

  private List<String> lines() {
    return out.toString(UTF_8).lines().toList();
  }
}

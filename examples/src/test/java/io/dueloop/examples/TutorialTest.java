package io.dueloop.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Request;
import io.dueloop.task.Async;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Does what docs/tutorial.md tells its reader to do, with the code that stands on the page. */
class TutorialTest {
  private static final Pattern REPLAY = Pattern.compile("@SimTest\\(replay = \".*\"\\)");

  @TempDir Path folder;
  private Page tutorial;

  @BeforeEach
  void readThePage() throws IOException {
    tutorial = Page.read("docs/tutorial.md");
  }

  @Test
  @Tag("slow")
  void aCallbackThatBlocksMakesTheTimerLateAndIsNamed() throws Exception {
    tutorial.step(1).assertShows(outputOf(projectAfter(1).start("Timers")));
  }

  @Test
  @Tag("slow")
  void theTimerDoesNotWaitForATask() throws Exception {
    tutorial.step(2).assertShows(outputOf(projectAfter(2).start("Timers")));
  }

  @Test
  @Tag("slow")
  void theServiceSellsASeatOnce() throws Exception {
    Process server = projectAfter(3).start("BoxOffice", "0");
    try (BufferedReader output = server.inputReader(UTF_8)) {
      String line = output.readLine();
      assertThat(line).startsWith("Listening on port ");
      String seat = "http://127.0.0.1:" + line.substring(line.lastIndexOf(' ') + 1) + "/seats/7";
      tutorial.step(3).assertShows(post(seat, "Ann") + post(seat, "Bob"));
    } finally {
      server.destroyForcibly().waitFor();
    }
  }

  @Test
  void theTestInVirtualTimePassesAndTheSimulationFailsAsThePageShows() throws Exception {
    ReaderProject project = projectAfter(5);
    project.assertPasses("BoxOfficeTest");
    String message = project.failureOf("SalesTest");
    tutorial.step(5).assertShows(message);

    String replay = REPLAY.matcher(message).results().findFirst().orElseThrow().group();
    project.replace("@SimTest(seeds = 50)", replay);
    assertThat(project.failureOf("SalesTest"))
        .startsWith(message.lines().findFirst().orElseThrow());
  }

  @Test
  void theFixPassesBothTests() throws Exception {
    projectAfter(6).assertPasses("BoxOfficeTest", "SalesTest");
  }

  private ReaderProject projectAfter(int lastStep) {
    ReaderProject project = new ReaderProject(folder);
    for (int step = 1; step <= lastStep; step++) {
      project.follow(tutorial.step(step), "");
    }
    return project;
  }

  private static String outputOf(Process program) throws Exception {
    try {
      String output = new String(program.getInputStream().readAllBytes(), UTF_8);
      assertThat(program.waitFor()).as(output).isZero();
      return output;
    } finally {
      program.destroyForcibly();
    }
  }

  private static String post(String url, String body) throws IOException {
    return Async.run(
        () -> {
          try (AsyncHttpClient client = AsyncHttpClient.create()) {
            return client.handle(Request.of("POST", url).withBody(body)).text();
          }
        });
  }
}

package io.dueloop.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.Events;

/** Does what docs/tutorial.md tells its reader to do, with the code that stands on the page. */
@Tag("slow")
class TutorialTest {
  private static final String DIAGRAMS = "dueloop.sim.dir";

  @TempDir Path folder;

  @BeforeEach
  void keepDiagramsInTheFolder() {
    System.setProperty(DIAGRAMS, folder.toString());
  }

  @AfterEach
  void forgetTheFolder() {
    System.clearProperty(DIAGRAMS);
  }

  @Test
  void theFirstServerEchoesToTwoClientsAtOnce() throws Exception {
    Process server = new TutorialProject(1, folder).startServer();
    try (BufferedReader output = server.inputReader(UTF_8)) {
      int port = port(output);
      try (Socket first = new Socket("127.0.0.1", port);
          Socket second = new Socket("127.0.0.1", port)) {
        assertEchoes(second);
        assertEchoes(first);
      }
    } finally {
      server.destroyForcibly().waitFor();
    }
  }

  @Test
  void aStoppingServerRefusesNewClientsAndServesItsOwnUntilTheyLeave() throws Exception {
    Process server = new TutorialProject(3, folder).startServer();
    try (BufferedReader output = server.inputReader(UTF_8)) {
      int port = port(output);
      try (Socket client = new Socket("127.0.0.1", port)) {
        assertEchoes(client);
        server.toHandle().destroy();
        assertThat(output.readLine()).isEqualTo("Stopping");
        assertEchoes(client);
        assertThatThrownBy(() -> new Socket("127.0.0.1", port).close())
            .isInstanceOf(ConnectException.class);
      }
      assertThat(output.lines()).containsExactly("Stopped");
    } finally {
      server.destroyForcibly().waitFor();
    }
  }

  @Test
  void theTestOfTheTimeOutPassesInVirtualTime() throws Exception {
    assertPasses(new TutorialProject(4, folder).runTests("EchoServerTest"));
  }

  @Test
  void theSimulationFailsAsThePageShowsAndItsTokenReplaysThat() throws Exception {
    TutorialProject project = new TutorialProject(5, folder);
    String message = failure(project.runTests("EchoSimulationTest"));
    List<String> shown =
        TutorialProject.shownOutput().stream()
            .flatMap(line -> Stream.of(line.split("\\.\\.\\.", -1)))
            .map(String::strip)
            .filter(part -> !part.isEmpty())
            .toList();
    assertThat(message).containsSubsequence(shown);

    Matcher annotation = Pattern.compile("@SimTest\\(replay = \".*\"\\)").matcher(message);
    project.replace(
        "@SimTest(seeds = 200)", annotation.results().findFirst().orElseThrow().group());
    project.compile();
    assertThat(failure(project.runTests("EchoSimulationTest"))).contains("expected: <line");
  }

  @Test
  void theMendedClientPassesEverySeed() throws Exception {
    assertPasses(new TutorialProject(6, folder).runTests("EchoSimulationTest"));
  }

  private static int port(BufferedReader output) throws IOException {
    String line = output.readLine();
    assertThat(line).startsWith("Listening on port ");
    return Integer.parseInt(line.substring(line.lastIndexOf(' ') + 1));
  }

  private static void assertEchoes(Socket client) throws IOException {
    byte[] line = "hello\n".getBytes(UTF_8);
    client.setSoTimeout(60_000);
    client.getOutputStream().write(line);
    assertThat(client.getInputStream().readNBytes(line.length)).isEqualTo(line);
  }

  private static void assertPasses(Events tests) {
    assertThat(tests.failed().list()).isEmpty();
    assertThat(tests.succeeded().count()).isOne();
  }

  private static String failure(Events tests) {
    assertThat(tests.failed().count()).isOne();
    TestExecutionResult result =
        tests.failed().list().get(0).getRequiredPayload(TestExecutionResult.class);
    return result.getThrowable().orElseThrow().getMessage();
  }
}

package io.dueloop.examples.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.core.OutputStreamAppender;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** In real time, since the jobs are real processes. {@code .ci/peers} sends the signals. */
@DisabledOnOs(OS.WINDOWS)
class JobRunnerTest {
  private static final String JOBS =
      """
      concurrency = 1
      jobs.hello.command = [printf, Hello]
      jobs.failing { command = [sh, -c, "echo oops >&2; exit 3"], attempts = 3, backoff = 1ms }
      jobs.missing.command = [/no/such/program]
      jobs.stuck { command = [sleep, 600], timeout = 50ms }
      jobs.endless.command = [sh, -c, "echo $$; exec sleep 600"]
      jobs.loud.command = [sh, -c, "echo $$; head -c 64000000 /dev/zero"]
      """;

  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private final OutputStreamAppender<?> appender =
      (OutputStreamAppender<?>) ((Logger) LoggerFactory.getLogger("ROOT")).getAppender("stderr");
  private final OutputStream console = appender.getOutputStream();
  private Path file;
  private JobRunner runner;

  @BeforeEach
  void configure(@TempDir Path folder) throws IOException {
    file = Files.writeString(folder.resolve("jobs.conf"), JOBS);
    appender.setOutputStream(log);
  }

  @AfterEach
  void restoreTheLog() {
    appender.setOutputStream(console);
  }

  private void withRunner(Action<Exception> test) throws Exception {
    Async.run(
        JobRunner.loop(),
        () -> {
          runner = new JobRunner(0, file);
          Async.timeout(ofSeconds(60), test);
        });
  }

  /** With HTTP/1.0, the body comes as it is, and ends with the connection. */
  private Connection request(String methodAndPath, String id) throws IOException {
    Connection client = Net.connect(runner.address());
    client.write(methodAndPath + " HTTP/1.0\r\nX-Request-Id: " + id + "\r\n\r\n");
    return client;
  }

  private Connection start(String job) throws IOException {
    Connection client = request("POST /jobs/" + job, job + "-id");
    assertThat(client.readUntil("\r\n\r\n".getBytes(UTF_8))).asString(UTF_8).contains(job + "-id");
    return client;
  }

  private static List<String> rest(Connection client) throws IOException {
    try (client) {
      List<String> lines = new ArrayList<>();
      for (String line; (line = client.readLine()) != null; ) {
        lines.add(line);
      }
      return lines;
    }
  }

  private static ProcessHandle child(Connection client) throws IOException {
    return ProcessHandle.of(Long.parseLong(client.readLine())).orElseThrow();
  }

  /** Without the time and the level. */
  private List<String> logged() {
    return log.toString(UTF_8).lines().map(line -> line.split(" +", 3)[2]).toList();
  }

  @Test
  void theResultHasALineOfItsOwnAndEachLogLineTheRequestsId() throws Exception {
    withRunner(
        () -> assertThat(rest(start("hello"))).containsExactly("Hello", "[job-runner] succeeded"));
    assertThat(logged())
        .containsExactly(
            "[hello-id] POST /jobs/hello",
            "[hello-id] hello: attempt 1 of 1",
            "[hello-id] hello: succeeded");
  }

  @Test
  void aFailedJobIsTriedAgainWithBackOffAndSaysWhyItFailed() throws Exception {
    withRunner(
        () -> {
          assertThat(rest(start("failing")))
              .containsExactly(
                  "oops",
                  "[job-runner] failed: exit status 3; trying again in 1 ms",
                  "oops",
                  "[job-runner] failed: exit status 3; trying again in 2 ms",
                  "oops",
                  "[job-runner] failed: exit status 3");
          assertThat(rest(start("stuck")))
              .containsExactly("[job-runner] failed: timed out after 50 ms");
          assertThat(rest(start("missing")))
              .singleElement()
              .asString()
              .contains("failed: ", "/no/such/program");
        });
  }

  @Test
  void aClientThatLeavesEndsItsJobAndFreesItsSlot() throws Exception {
    withRunner(
        () -> {
          Connection first = start("endless");
          ProcessHandle child = child(first);
          Connection second = start("hello");
          assertThat(second.readLine()).isEqualTo("[job-runner] waiting for a free slot");
          first.close();
          assertThat(rest(second)).containsExactly("Hello", "[job-runner] succeeded");
          assertThat(child.isAlive()).isFalse();
        });
  }

  @Test
  @Tag("slow")
  void aClientThatDoesNotReadHoldsItsJobBack() throws Exception {
    withRunner(
        () -> {
          Files.writeString(file, JOBS + "concurrency = 2");
          runner.reload();
          try (Connection client = start("loud")) {
            ProcessHandle child = child(client);
            // The same job, begun later, runs to its end meanwhile.
            try (Connection reader = start("loud")) {
              child(reader);
              readTheLoudJob(reader);
            }
            assertThat(child.isAlive()).isTrue();
            readTheLoudJob(client);
          }
        });
  }

  private static void readTheLoudJob(Connection client) throws IOException {
    for (int megabyte = 0; megabyte < 64; megabyte++) {
      client.readExactly(1_000_000);
    }
    assertThat(rest(client)).containsExactly("", "[job-runner] succeeded");
  }

  @Test
  void onlyAPostOfAConfiguredNameRunsAndAClientsTextStaysText() throws Exception {
    withRunner(
        () -> {
          assertThat(rest(request("GET /jobs/hello", "a"))).first().asString().contains("405");
          assertThat(rest(request("POST /jobs/ls%C2%9B2J%7B%7D", "b] [c")))
              .first()
              .asString()
              .contains("404");
          Files.writeString(file, "\"one\\ntwo\" = 1");
          runner.reload();
        });
    assertThat(logged())
        .hasSize(5)
        .element(2)
        .asString()
        .matches("\\[[0-9a-f-]{36}] POST /jobs/ls\\?2J\\{}");
  }

  @Test
  void aReloadMovesTheLimitBothWaysAndABadFileChangesNothing() throws Exception {
    withRunner(
        () -> {
          Files.writeString(file, JOBS + "concurrency = 2");
          runner.reload();
          try (Connection first = start("endless")) {
            child(first);
            assertThat(rest(start("hello"))).startsWith("Hello");
            Files.writeString(file, JOBS);
            runner.reload();
            Files.writeString(file, "concurrency = 9");
            runner.reload();
            try (Connection second = start("hello")) {
              assertThat(second.readLine()).endsWith("waiting for a free slot");
            }
          }
        });
    assertThat(logged())
        .anyMatch(line -> line.matches("\\[-] Keeping the old .*jobs.conf.*'jobs'"));
  }

  @Test
  void aDrainClosesIdleConnectionsAndEndsTheJobsThatOutlastIt() throws Exception {
    withRunner(
        () -> {
          Connection idle = Net.connect(runner.address());
          Connection busy = start("endless");
          ProcessHandle child = child(busy);
          runner.drain(ofMillis(50));
          assertThat(child.isAlive()).isFalse();
          // An end of stream would make the output look whole.
          assertThatThrownBy(() -> rest(busy)).isInstanceOf(SocketException.class);
          assertThat(rest(idle)).isEmpty();
        });
    assertThat(logged()).containsSubsequence("[endless-id] endless: cancelled", "[-] Stopped");
  }
}

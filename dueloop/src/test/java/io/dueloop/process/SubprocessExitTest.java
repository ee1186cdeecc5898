package io.dueloop.process;

import static io.dueloop.process.SubprocessFixture.runsPidIn;
import static io.dueloop.process.SubprocessFixture.sh;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.task.LoopService;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.SentSignals;
import io.dueloop.testing.Threads;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a child when its JVM ends. */
class SubprocessExitTest {
  @ParameterizedTest
  @ValueSource(strings = {"return", "exit"})
  void aJvmThatExitsWithItsLoopOpenEndsTheChildren(String how, @TempDir Path directory)
      throws Exception {
    ChildJvm.run(Program.class, how, directory);
    assertThat(runsPidIn(directory.resolve("pid"))).isFalse();
    assertThat(directory.resolve("outcome")).hasContent("terminated");
  }

  @Test
  void aChildMayPrintWhileItCleansUpThoughTheLoopThatPollsItsPipeIsStuck(@TempDir Path directory)
      throws Exception {
    ChildJvm.run(Program.class, "polled", directory);
    assertThat(directory.resolve("outcome")).hasContent("terminated");
  }

  @Test
  void aShutdownHookThatStopsTheLoopGetsToTheChildFirst(@TempDir Path directory) throws Exception {
    ChildJvm.run(Program.class, "hook", directory);
    assertThat(directory.resolve("outcome")).hasContent("finished");
  }

  @ParameterizedTest
  @ValueSource(strings = {"close", "forget"})
  @Tag("slow")
  void afterCtrlCAChildGetsItsGraceBeforeAnotherSignal(String how, @TempDir Path directory)
      throws Exception {
    SentSignals.assumeNotIgnored();
    try (ChildJvm jvm = new ChildJvm("", List.of(), Program.class, how, directory)) {
      jvm.awaitOutput("ready");
      String pid = Files.readString(directory.resolve("pid")).strip();
      assertThat(sh("kill -INT " + pid).start().waitFor()).isZero();
      jvm.signal("INT");
      jvm.finish(130);
    }
    assertThat(directory.resolve("outcome")).hasContent("cleaned");
  }

  static final class Program {
    private static final String SCRIPT =
        "trap 'echo terminated > outcome; exit' TERM;"
            + "trap 'until [ -e stopping ]; do sleep 0.01; done;"
            + " sleep 0.2 && echo cleaned > outcome; exit' INT;"
            + "echo $$ > pid; echo up; until [ -e finish ]; do sleep 0.01; done;"
            + "echo finished > outcome";

    private static final String LOUD =
        "trap 'head -c 300000 /dev/zero && echo terminated > outcome; exit' TERM;"
            + "read go; while :; do head -c 99999 /dev/zero; done";

    private Program() {}

    public static void main(String[] args) throws Exception {
      File directory = new File(args[1]);
      switch (args[0]) {
        case "return" -> Async.run(EventLoop.builder().build(), () -> start(directory));
        case "exit" ->
            Async.run(
                EventLoop.builder().shutdownGrace(Duration.ofMillis(100)),
                () -> {
                  start(directory);
                  System.exit(0);
                });
        case "polled" ->
            Async.run(
                EventLoop.builder().shutdownGrace(Duration.ofMillis(100)),
                () -> {
                  SubprocessFixture.readUntilLent(Subprocess.start(sh(LOUD).directory(directory)));
                  System.exit(0);
                });
        case "hook" -> exitWithAHook(directory);
        case "close" ->
            Async.run(
                () -> {
                  try (Subprocess child = start(directory)) {
                    awaitCtrlC(child, directory);
                  }
                });
        default -> Async.run(() -> awaitCtrlC(start(directory), directory));
      }
    }

    /** The child's clean-up begins only now, so a SIGTERM that came at once would cut it short. */
    private static void awaitCtrlC(Subprocess child, File directory) throws IOException {
      try {
        child.waitFor();
      } finally {
        Files.createFile(directory.toPath().resolve("stopping"));
      }
    }

    private static void exitWithAHook(File directory) {
      CompletableFuture<Subprocess> started = new CompletableFuture<>();
      LoopService service =
          LoopService.start(
              EventLoop.builder().shutdownGrace(Duration.ofSeconds(30)),
              () -> {
                try (Subprocess child = start(directory)) {
                  started.complete(child);
                  try {
                    child.waitFor();
                  } finally {
                    Files.createFile(directory.toPath().resolve("finish"));
                    child.waitFor();
                  }
                }
              });
      started.join();
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    Threads.waitUntil(Program::ourHookWaitsForTheOwner);
                    service.close();
                  }));
      System.exit(0);
    }

    private static boolean ourHookWaitsForTheOwner() {
      return Thread.getAllStackTraces().values().stream()
          .map(Arrays::toString)
          .anyMatch(stack -> stack.contains("Child.waitUntil") && stack.contains("endAtJvmExit"));
    }

    private static Subprocess start(File directory) throws IOException {
      Subprocess child = Subprocess.start(sh(SCRIPT).directory(directory));
      child.stdout().readLine();
      System.out.println("ready");
      return child;
    }
  }
}

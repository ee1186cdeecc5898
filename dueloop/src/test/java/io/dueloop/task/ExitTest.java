package io.dueloop.task;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.process.Subprocess;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.OnFastestKind;
import io.dueloop.testing.SentSignals;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How a JVM exits whose loop has an hour of grace. */
@OnFastestKind
class ExitTest {
  private final TaskThreads threads;

  ExitTest(TaskThreads threads) {
    this.threads = threads;
  }

  private ChildJvm start(String how) throws Exception {
    return new ChildJvm("", List.of(), Program.class, threads, how);
  }

  private String pressCtrlCTwice(String how) throws Exception {
    SentSignals.assumeNotIgnored();
    try (ChildJvm child = start(how)) {
      child.awaitOutput("ready");
      child.signal("INT");
      child.awaitOutput("cleaning");
      child.signal("INT");
      assertThat(child.finish(130))
          .containsOnlyOnce("Ctrl-C ends the JVM at once")
          .contains("task 'main'", "Program.serve(", "task 'other'");
      return child.output();
    }
  }

  @Test
  void aSecondCtrlCKillsTheChildren() throws Exception {
    assumeTrue(threads == TaskThreads.PLATFORM, "once is enough");
    long pid =
        Long.parseLong(pressCtrlCTwice("child").replaceAll("(?s).*child (\\d+) runs.*", "$1"));
    // A zombie has no command any more, whether or not anybody reaps it.
    Threads.waitUntil(
        () -> ProcessHandle.of(pid).flatMap(child -> child.info().command()).isEmpty());
  }

  @Test
  void aSecondCtrlCEndsAsyncRunAndNamesTheTasks() throws Exception {
    pressCtrlCTwice("run");
  }

  @Test
  void aSecondCtrlCEndsAServiceThatAShutdownHookCloses() throws Exception {
    pressCtrlCTwice("service");
  }

  @Test
  void exitOnTheLoopDoesNotWaitForTheGrace() throws Exception {
    try (ChildJvm child = start("exit")) {
      assertThat(child.finish(7)).doesNotContain("abandons");
    }
  }

  @Test
  @Tag("slow")
  void sigtermWaitsForALongDrain() throws Exception {
    assumeTrue(threads == TaskThreads.PLATFORM, "once is enough");
    try (ChildJvm child = start("drain")) {
      child.awaitOutput("ready");
      child.signal("TERM");
      assertThat(child.finish(143)).contains("drained").doesNotContain("abandons");
    }
  }

  static final class Program {
    public static void main(String[] args) throws IOException {
      EventLoop.Builder loop =
          EventLoop.builder().shutdownGrace(ofHours(1)).taskThreads(TaskThreads.valueOf(args[0]));
      switch (args[1]) {
        case "run" -> Async.run(loop, () -> serve(Timeout.NEVER));
        case "child" -> Async.run(loop, Program::serveWithAChild);
        case "drain" -> Async.run(loop, () -> serve(Duration.ofSeconds(11)));
        case "exit" -> Async.run(loop, () -> System.exit(7));
        default -> {
          CompletableFuture<LoopService> service = new CompletableFuture<>();
          Runtime.getRuntime().addShutdownHook(new Thread(() -> service.join().close()));
          service.complete(LoopService.start(loop, () -> serve(Timeout.NEVER)));
        }
      }
    }

    private static void serveWithAChild() throws IOException {
      Subprocess child = Subprocess.start(new ProcessBuilder("sleep", "60"));
      System.out.println("child " + child.handle().pid() + " runs");
      serve(Timeout.NEVER);
    }

    private static void serve(Duration drain) {
      Async.spawn("other", () -> Async.sleep(Timeout.NEVER));
      try {
        System.out.println("ready");
        Async.sleep(Timeout.NEVER);
      } finally {
        System.out.println("cleaning");
        Async.sleep(drain);
        System.out.println("drained");
      }
    }
  }
}

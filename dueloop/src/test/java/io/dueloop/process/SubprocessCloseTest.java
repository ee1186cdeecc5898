package io.dueloop.process;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.ReturnWhen;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import io.dueloop.testing.OnFastestKind;
import io.dueloop.testing.Threads;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every test ends with no child, no pipe and no busy thread. */
@OnFastestKind
class SubprocessCloseTest extends SubprocessFixture {
  /** It prints more than a pipe holds while it cleans up, and then exits with 7. */
  private static final String POLITE =
      "trap 'head -c 1000000 /dev/zero && exit 7' TERM; echo up; while :; do sleep 0.01; done";

  /** The same, but it prints without end until then. */
  private static final String POLITE_AND_LOUD =
      "trap 'head -c 1000000 /dev/zero && exit 7' TERM; read go;"
          + "while :; do head -c 99999 /dev/zero; done";

  private final List<ProcessHandle> childrenBefore = children();
  private final List<String> pipesBefore = openPipes();

  SubprocessCloseTest(TaskThreads threads) throws IOException {
    super(threads);
  }

  @AfterEach
  void nothingIsLeft() throws IOException {
    assertThat(children()).isSubsetOf(childrenBefore);
    awaitIdleThreads();
    assertThat(openPipes()).isSubsetOf(pipesBefore);
  }

  private static Subprocess ready(String script) throws IOException {
    Subprocess child = Subprocess.start(sh(script));
    assertThat(child.stdout().readLine()).isEqualTo("up");
    return child;
  }

  @Test
  void aTimeOutEndsAndReapsAChildWithEndlessOutput() throws Exception {
    run(
        () -> {
          Subprocess yes = Subprocess.start(new ProcessBuilder("yes"));
          assertThatThrownBy(
                  () ->
                      Async.timeout(
                          ofMillis(200),
                          () -> {
                            try (yes) {
                              yes.stdout().readExactly(1024);
                              yes.waitFor();
                            }
                          }))
              .isInstanceOf(TimeoutException.class);
          assertThat(yes.handle().isAlive()).isFalse();
          assertThat(yes.exited().resultNow()).isEqualTo(143);
        });
  }

  @Test
  void thoseThatIgnoreSigtermAreKilledThoughTheTaskIsCancelledAgainAndAgain() throws Exception {
    run(
        () -> {
          Subprocess child = Subprocess.start(sh(STUBBORN));
          ProcessHandle grandchild = nextPid(child);
          Task<?> owner =
              Async.spawn(
                  () ->
                      Async.timeout(
                          ofMillis(20),
                          () -> {
                            try (child) {
                              child.waitFor();
                            }
                          }));
          while (!owner.isDone()) {
            Async.sleep(ofMillis(50));
            owner.cancel();
          }
          assertThat(owner.isCancelled()).isTrue();
          assertThat(child.exited().resultNow()).isEqualTo(137);
          assertThat(runs(grandchild)).isFalse();
        });
  }

  @Test
  void closeEndsDescendantsAndWakesReadersAndWriters() throws Exception {
    run(
        () -> {
          Subprocess child = Subprocess.start(sh("sh -c 'sleep 60 & echo $!; wait' & wait"));
          ProcessHandle descendant = nextPid(child);
          Task<?> reader = Async.spawn(() -> child.stdout().readExactly(1));
          Task<?> writer = Async.spawn(() -> child.stdin().write(new byte[2 << 20]));
          Async.yieldNow();
          child.close();
          assertThat(runs(descendant)).isFalse();
          assertThatThrownBy(reader::await).isInstanceOf(IOException.class);
          assertThatThrownBy(writer::await).isInstanceOf(IOException.class);
          child.close();
          assertThat(child.waitFor()).isEqualTo(143);
        });
  }

  @Test
  @Tag("slow")
  void closeEndsWhatWasOrphanedBeforeItOrByItsOwnSignal(@TempDir Path directory) throws Exception {
    String script =
        "trap 'sleep 60 & echo $! > late; exit' TERM; (sleep 60 & echo $!); while :; do sleep 0.01; done";
    run(
        () -> {
          Subprocess child = Subprocess.start(sh(script).directory(directory.toFile()));
          ProcessHandle early = nextPid(child);
          child.close();
          assertThat(runs(early)).isFalse();
          assertThat(runsPidIn(directory.resolve("late"))).isFalse();
        });
  }

  @Test
  void aCancelledRunEndsTheOrphanThatItWaitsFor(@TempDir Path directory) throws Exception {
    ProcessBuilder command =
        sh("sleep 60 & echo $! > new; mv new pid").directory(directory.toFile());
    run(
        () -> {
          Task<?> task = Async.spawn(() -> Subprocess.run(command));
          while (!Files.exists(directory.resolve("pid"))
              || !childrenBefore.containsAll(children())) {
            Async.sleep(ofMillis(5));
          }
          task.cancel();
          Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(task));
          assertThat(runsPidIn(directory.resolve("pid"))).isFalse();
        });
  }

  @Test
  void anOrphanThatStaysKeepsNoThreadOrPipe() throws Exception {
    run(
        () -> {
          Subprocess child = Subprocess.start(sh("exec 3<&0; sleep 60 <&3 & echo $!; read go"));
          ProcessHandle orphan = nextPid(child);
          try {
            Task<?> writer = Async.spawn(() -> child.stdin().write("go\n".repeat(1 << 20)));
            child.waitFor();
            child.close();
            assertThatThrownBy(writer::await).isInstanceOf(IOException.class);
            nothingIsLeft();
            assertThat(runs(orphan)).isTrue();
          } finally {
            orphan.destroyForcibly();
          }
        });
  }

  @Test
  @Tag("slow")
  void aDescendantWhoseFirstThreadHasExitedIsKilled() throws Exception {
    String python =
        "import ctypes, os, signal, threading, time;"
            + "signal.signal(signal.SIGTERM, signal.SIG_IGN);"
            + "threading.Thread(target=time.sleep, args=[60]).start();"
            + "print(os.getpid(), flush=True); ctypes.CDLL(None).pthread_exit(0)";
    run(
        () -> {
          assumeTrue(Subprocess.run(sh("python3 -c 'import ctypes'")).status() == 0, "no Python");
          Subprocess child = Subprocess.start(sh("python3 -c '" + python + "' 2>&- & wait"));
          Path process = Path.of("/proc/" + nextPid(child).pid());
          while (!Files.readString(process.resolve("stat")).contains(") Z")) {
            Async.sleep(ofMillis(5));
          }
          assertThat(process.resolve("task").toFile().list()).hasSize(2);
          child.close();
          String[] threads = process.resolve("task").toFile().list();
          assertThat(threads == null ? 0 : threads.length).isLessThan(2);
        });
  }

  @Test
  void anOutputThatCloseHasCutNeverEndsCleanly() throws Exception {
    run(
        () -> {
          Subprocess child = ready("printf 'up\\npay 100'; exec sleep 60");
          Task<?> reader = Async.spawn(() -> child.stdout().readLine());
          Async.yieldNow();
          child.close();
          assertThatThrownBy(reader::await).isInstanceOf(IOException.class);
          assertThatThrownBy(child.stdout()::readLine).isInstanceOf(IOException.class);
          assertThatThrownBy(child.stderr()::readLine).isInstanceOf(IOException.class);
        });
  }

  @Test
  void aStartThatIsCancelledInAnyIterationLeavesNoChild() throws Exception {
    ProcessBuilder sleep = new ProcessBuilder("sleep", "60");
    run(
        () -> {
          for (int round = 0; round < 44; round++) {
            boolean whole = round % 2 == 0;
            Task<?> task =
                Async.spawn(
                    () -> {
                      if (whole) {
                        Subprocess.run(sleep);
                      }
                      try (Subprocess child = Subprocess.start(sleep)) {
                        child.waitFor();
                      }
                    });
            for (int iteration = 0; iteration < round / 4; iteration++) {
              Async.yieldNow();
              Threads.block(round % 4 / 2); // So that the start ends within these iterations too.
            }
            task.cancel();
            Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(task));
            assertThat(task.isCancelled()).isTrue();
            assertThat(children()).isSubsetOf(childrenBefore);
          }
        });
  }

  @Test
  void aLoopThatClosesWithNoGraceDuringAStartLeavesNoChild() {
    for (int iterations = 1; iterations < 6; iterations++) {
      EventLoop closing = build(EventLoop.builder().shutdownGrace(Duration.ZERO));
      Task<?> task = Async.spawn(closing, () -> Subprocess.run(new ProcessBuilder("sleep", "60")));
      int yields = iterations;
      Async.run(
          closing,
          () -> {
            for (int i = 1; i < yields; i++) {
              Threads.block(1);
              Async.yieldNow();
            }
          });
      closing.close();
      assertThat(takeFailures()).allMatch(report -> report.message().contains("grace period"));
      assertThat(task.isCancelled()).isTrue();
      assertThat(children()).isSubsetOf(childrenBefore);
    }
  }

  @Test
  void inVirtualTimeATimeOutFiresAndTheChildStillGetsItsGrace() throws Exception {
    inTask(
        () -> {
          Subprocess child = ready(POLITE);
          assertThatThrownBy(
                  () ->
                      Async.timeout(
                          Duration.ofHours(1),
                          () -> {
                            try (child) {
                              child.waitFor();
                            }
                          }))
              .isInstanceOf(TimeoutException.class);
          assertThat(child.waitFor()).isEqualTo(7);
          assertThat(loop.time()).isEqualTo(Duration.ofHours(1).toNanos());
        });
  }

  @Test
  void inVirtualTimeATimeOutEndsARunWithOrWithoutInput() throws Exception {
    ProcessBuilder sleep = new ProcessBuilder("sleep", "600");
    inTask(
        () -> {
          for (byte[] input : List.of(new byte[0], new byte[1 << 20])) {
            assertThatThrownBy(
                    () -> Async.timeout(Duration.ofHours(1), () -> Subprocess.run(sleep, input)))
                .isInstanceOf(TimeoutException.class);
          }
          assertThat(loop.time()).isEqualTo(Duration.ofHours(2).toNanos());
        });
  }

  @Test
  void aChildThatPassesTheLimitOnEitherOutputMayStillPrintWhileItCleansUp(@TempDir Path directory)
      throws Exception {
    run(
        () -> {
          for (int output = 1; output <= 2; output++) {
            String script =
                "exec >&"
                    + output
                    + "; trap 'head -c 1000000 /dev/zero && : > cleaned; exit' TERM;"
                    + "echo long; while :; do sleep 0.01; done";
            ProcessBuilder command = sh(script).directory(directory.toFile());
            assertThatThrownBy(() -> Subprocess.run(command, new byte[0], 4))
                .hasMessageContaining("limit of 4 bytes");
            assertThat(Files.deleteIfExists(directory.resolve("cleaned"))).isTrue();
          }
        });
  }

  @Test
  void inVirtualTimeAChildBeatsATimeOutIfTheClockWaits() throws Exception {
    clock.waitBeforeJump(ofSeconds(30));
    inTask(
        () ->
            assertThat(
                    Async.timeout(ofMillis(1), () -> Subprocess.run(sh("sleep 0.05; echo done")))
                        .stdout())
                .hasSize(5));
  }

  @Test
  void fromACallbackCloseEndsTheChildInTheBackground() throws Exception {
    run(
        () -> {
          Subprocess child = ready(POLITE);
          real.callSoon(
              () -> {
                child.close();
                log.add("exited: " + child.exited().isDone());
              });
          assertThat(child.waitFor()).isEqualTo(7);
          assertThat(log).containsExactly("exited: false");
        });
  }

  @Test
  void aClosingLoopWaitsForACloseFromBetweenRuns() throws Exception {
    Subprocess child = Async.run(loop, () -> ready(POLITE));
    child.close();
    loop.close();
    assertThat(child.exited().resultNow()).isEqualTo(7);
  }

  @Test
  void aClosingLoopLetsATaskCloseItsChildPolitely() throws Exception {
    Subprocess child = Async.run(real, () -> ready(POLITE));
    Async.spawn(
        real,
        () -> {
          try (child) {
            child.waitFor();
          }
        });
    Async.run(real, Async::yieldNow);
    real.close();
    assertThat(child.exited().resultNow()).isEqualTo(7);
  }

  @Test
  void aClosedLoopHasKilledTheChildrenThatNobodyClosed() throws Exception {
    Subprocess child = Async.run(real, () -> Subprocess.start(sh(STUBBORN)));
    ProcessHandle grandchild = Async.run(real, () -> nextPid(child));
    real.close();
    assertThat(child.exited().resultNow()).isEqualTo(137);
    assertThat(runs(grandchild)).isFalse();
    child.close();
  }

  private static Subprocess withLentPipe() throws IOException {
    Subprocess child = Subprocess.start(sh(POLITE_AND_LOUD));
    readUntilLent(child);
    return child;
  }

  @Test
  void aChildWhosePipeTheLoopPollsMayStillPrintWhileItCleansUp() throws Exception {
    run(
        () -> {
          Subprocess child = withLentPipe();
          child.close();
          assertThat(child.waitFor()).isEqualTo(7);
          assertThatThrownBy(child.stdout()::readLine).isInstanceOf(IOException.class);
          assertThat(real.stats().channels()).isZero();
        });
  }

  @Test
  void aPolledPipeIsDrainedWhileTheLoopDoesNotRun() throws Exception {
    Subprocess child = Async.run(real, SubprocessCloseTest::withLentPipe);
    child.close();
    Threads.waitUntil(() -> !child.handle().isAlive());
    real.close();
    assertThat(child.exited().resultNow()).isEqualTo(7);
  }

  @Test
  void aClosedLoopHasKilledAChildWhosePipeItPolled() throws Exception {
    Subprocess child = Async.run(real, SubprocessCloseTest::withLentPipe);
    real.close();
    assertThat(child.exited().resultNow()).isEqualTo(137);
  }

  @Test
  void closingAPolledOutputBreaksThePipeWithNoFurtherPoll() throws Exception {
    Subprocess yes = Async.run(real, () -> Subprocess.start(sh("read go; exec yes")));
    Async.run(real, () -> readUntilLent(yes));
    yes.stdout().close();
    Threads.waitUntil(() -> !yes.handle().isAlive());
    real.close();
    assertThat(yes.exited().resultNow()).isNotZero();
  }

  @Test
  void startsThatAreStuckDoNotStopAnother(@TempDir Path directory) throws Exception {
    File fifo = directory.resolve("fifo").toFile();
    run(
        () -> {
          assertThat(Subprocess.run(new ProcessBuilder("mkfifo", fifo.getPath())).status())
              .isZero();
          List<Task<Subprocess.Result>> stuck = new ArrayList<>();
          for (int i = 0; i < Runtime.getRuntime().availableProcessors() + 2; i++) {
            stuck.add(Async.spawn(() -> Subprocess.run(sh(":").redirectInput(fifo))));
          }
          while (threadsThatOpenARedirect() < stuck.size()) {
            Async.sleep(ofMillis(5));
          }
          assertThat(text(Subprocess.run(sh("printf free")).stdout())).isEqualTo("free");
          try (RandomAccessFile unused = new RandomAccessFile(fifo, "rw")) {
            for (Task<Subprocess.Result> task : stuck) {
              assertThat(task.await().status()).isZero();
            }
          }
        });
  }

  private static long threadsThatOpenARedirect() {
    return Thread.getAllStackTraces().values().stream()
        .map(Arrays::toString)
        .filter(stack -> stack.contains("FileInputStream.open") && stack.contains("ProcessImpl"))
        .count();
  }

  @Test
  void anotherThreadMayNotCloseIt() throws Exception {
    run(
        () -> {
          try (Subprocess child = Subprocess.start(new ProcessBuilder("cat"))) {
            assertThatThrownBy(() -> Async.toThread(child::close))
                .isInstanceOf(IllegalStateException.class);
            child.stdin().write("alive\n");
            assertThat(child.stdout().readLine()).isEqualTo("alive");
          }
        });
  }

  @Test
  @Tag("slow")
  void twoHundredChildrenRunAtOnce() throws Exception {
    run(
        () -> {
          Promise<Boolean> allRun = new Promise<>(real);
          TaskGroup.run(
              group -> {
                for (int i = 0; i < 200; i++) {
                  String name = "child " + i;
                  boolean endsByItself = i % 2 == 0;
                  group.spawn(
                      () -> {
                        try (Subprocess cat = Subprocess.start(new ProcessBuilder("cat"))) {
                          cat.stdin().write(name + "\n");
                          assertThat(cat.stdout().readLine()).isEqualTo(name);
                          log.add(name);
                          if (log.size() == 200) {
                            allRun.complete(true);
                          }
                          allRun.await();
                          if (endsByItself) {
                            cat.stdin().close();
                            assertThat(cat.waitFor()).isZero();
                          }
                        }
                      });
                }
              });
        });
  }
}

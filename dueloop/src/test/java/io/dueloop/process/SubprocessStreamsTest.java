package io.dueloop.process;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.net.AsyncInput;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import io.dueloop.testing.Threads;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No byte of a child's streams is lost in silence, and none that is unread holds it for ever. */
class SubprocessStreamsTest extends SubprocessFixture {
  /** More than a pipe holds, and less than makes a write wait. */
  private static final int UNSENT = 100_000;

  SubprocessStreamsTest() {
    super(TaskThreads.PLATFORM);
  }

  private void assertOneLossWasReported() {
    assertThat(takeFailures())
        .singleElement()
        .satisfies(report -> assertThat(report.message()).contains("stdin of", "did not reach"));
  }

  @Test
  void runGetsWhatADescendantWritesLateWhileOtherPipesComeAndGo() throws Exception {
    AtomicBoolean over = new AtomicBoolean();
    Task<?> churn = Async.spawn(real, () -> Async.toThread(() -> openPipesUntil(over)));
    try {
      run(
          () ->
              TaskGroup.run(
                  group -> {
                    for (int i = 0; i < 100; i++) {
                      String name = "child " + i;
                      group.spawn(() -> checkLateOutput(name));
                    }
                  }));
    } finally {
      over.set(true);
    }
    run(() -> churn.await());
  }

  private static void checkLateOutput(String name) throws IOException {
    Subprocess.Result result =
        Subprocess.run(sh("(" + AFTER_EXIT + "; echo " + name + "; echo error >&2) & echo early"));
    assertThat(text(result.stdout())).isEqualTo("early\n" + name + "\n");
    assertThat(text(result.stderr())).isEqualTo("error\n");
  }

  private static void openPipesUntil(AtomicBoolean over) throws IOException {
    while (!over.get()) {
      Pipe pipe = Pipe.open();
      pipe.source().close();
      pipe.sink().close();
    }
  }

  @Test
  void aDescendantGetsAllTheInputThoughTheChildHasExited() throws Exception {
    run(
        () ->
            assertThat(
                    text(
                        Subprocess.run(
                                sh("exec 3<&0; (" + AFTER_EXIT + "; wc -c <&3) &"), noise(1 << 20))
                            .stdout()))
                .contains("1048576"));
  }

  @Test
  void anOutputThatNobodyReadsDoesNotHoldTheChildUp() throws Exception {
    run(
        () -> {
          try (Subprocess child =
              Subprocess.start(sh("head -c 1000000 /dev/zero >&2; printf done"))) {
            AsyncInput errors = child.stderr();
            assertThat(child.stdout().readLine()).isEqualTo("done");
            assertThat(errors.readExactly(1_000_000)).hasSize(1_000_000);
            assertThat(errors.readLine()).isNull();
          }
        });
  }

  @Test
  void aReadTellsOfWhatWasDroppedFromAnUnreadOutput() throws Exception {
    run(
        () -> {
          try (Subprocess child = Subprocess.start(sh("head -c 50000000 /dev/zero"))) {
            assertOnlyTheFirstFourMebibytesAreKept(child);
          }
        });
  }

  @Test
  void noMoreIsKeptIfTheLoopIsLateToTakeTheFirstBytes(@TempDir Path directory) throws Exception {
    ProcessBuilder command =
        sh("until [ -e go ]; do sleep 0.01; done; head -c 3000000 /dev/zero; : > written;"
                + "head -c 9000000 /dev/zero")
            .directory(directory.toFile());
    run(
        () -> {
          try (Subprocess child = Subprocess.start(command)) {
            Files.createFile(directory.resolve("go"));
            Threads.waitUntil(() -> Files.exists(directory.resolve("written")));
            assertOnlyTheFirstFourMebibytesAreKept(child);
          }
        });
  }

  private static void assertOnlyTheFirstFourMebibytesAreKept(Subprocess child) throws IOException {
    assertThat(child.waitFor()).isZero();
    child.stdout().readExactly(4 << 20);
    assertThatThrownBy(() -> child.stdout().readExactly(1 << 20))
        .hasMessageContainingAll("stdout of 'sh'", "dropped", "stdout()");
    assertThatThrownBy(child.stdout()::readLine).hasMessageContaining("dropped");
    assertThat(child.stderr().readLine()).isNull();
  }

  @Test
  void inputCanBeWrittenBeforeTheOutputIsRead() throws Exception {
    byte[] input = noise(3 << 20);
    run(
        () -> {
          try (Subprocess cat = Subprocess.start(new ProcessBuilder("cat"))) {
            cat.stdin().write(input);
            cat.stdin().close();
            assertThat(Arrays.mismatch(cat.stdout().readExactly(input.length), input))
                .isEqualTo(-1);
          }
        });
  }

  @Test
  void anOutputThatWasAskedForOrIsBeingReadLosesNothing() throws Exception {
    ProcessBuilder command = sh("printf x; read go; head -c 19999999 /dev/zero");
    run(
        () -> {
          try (Subprocess askedFor = Subprocess.start(command);
              Subprocess beingRead = Subprocess.start(command)) {
            AsyncInput later = askedFor.stdout();
            beingRead.stdout().readExactly(1);
            askedFor.stdin().close();
            beingRead.stdin().close();
            Task<Integer> status = Async.spawn(beingRead::waitFor);
            try (Subprocess unread = Subprocess.start(command)) {
              unread.stdin().close();
              // It began later, and can end only once its output is being dropped.
              assertThat(unread.waitFor()).isZero();
            }
            assertThat(later.readExactly(20_000_000)).hasSize(20_000_000);
            assertThat(beingRead.stdout().readExactly(19_999_999)).hasSize(19_999_999);
            assertThat(beingRead.stdout().read(ByteBuffer.allocate(1))).isEqualTo(-1);
            assertThat(status.await()).isZero();
          }
        });
  }

  @Test
  void aBlockingStreamKeepsItsUnterminatedLastLine() throws Exception {
    run(
        () -> {
          try (AsyncInput input = AsyncInput.from(new ByteArrayInputStream(new byte[] {'a'}))) {
            assertThat(input.readLine()).isEqualTo("a");
            assertThat(input.readLine()).isNull();
          }
        });
  }

  @Test
  void inputThatCloseDropsIsReported() throws Exception {
    for (int size : new int[] {1, UNSENT}) {
      run(
          () -> {
            try (Subprocess child = Subprocess.start(new ProcessBuilder("sleep", "60"))) {
              child.stdin().write(new byte[size]);
            }
          });
      assertOneLossWasReported();
    }
  }

  @Test
  void inputThatIsStillInThePipeWhenCloseEndsTheChildIsReported() throws Exception {
    for (int i = 0; i < 40; i++) {
      boolean flushes = i % 2 == 0;
      run(
          () -> {
            try (Subprocess child = Subprocess.start(new ProcessBuilder("sleep", "60"))) {
              child.stdin().write("unread");
              if (flushes) {
                child.stdin().flush();
              }
              child.stdin().close();
            }
          });
      assertOneLossWasReported();
    }
  }

  @Test
  void inputThatAClosingLoopDropsIsReported() throws Exception {
    run(
        () -> {
          Subprocess child = Subprocess.start(new ProcessBuilder("sleep", "60"));
          child.stdin().write(new byte[UNSENT]);
          child.stdin().close();
        });
    real.close();
    assertOneLossWasReported();
  }

  @Test
  void inputThatFailsAfterStdinWasClosedIsReported() throws Exception {
    run(
        () -> {
          try (Subprocess child = Subprocess.start(new ProcessBuilder("sleep", "60"))) {
            child.stdin().write(new byte[UNSENT]);
            child.stdin().close();
            child.handle().destroy();
            child.waitFor();
          }
        });
    assertOneLossWasReported();
  }

  @Test
  void inputThatArrivedOrThatATimeOutCutIsNotReported() throws Exception {
    run(
        () -> {
          for (int i = 0; i < 100; i++) {
            try (Subprocess child = Subprocess.start(new ProcessBuilder("head", "-n", "1"))) {
              child.stdin().write("line\n");
              assertThat(child.stdout().readLine()).isEqualTo("line");
              if (i % 2 == 0) {
                child.waitFor();
                child.stdin().flush();
              }
            }
          }
          Subprocess slow = Subprocess.start(new ProcessBuilder("sleep", "60"));
          slow.stdin().write(new byte[UNSENT]);
          assertThatThrownBy(
                  () ->
                      Async.timeout(
                          ofMillis(1),
                          () -> {
                            try (slow) {
                              slow.waitFor();
                            }
                          }))
              .isInstanceOf(TimeoutException.class);
        });
    assertThat(takeFailures()).isEmpty();
  }

  @Test
  void inputThatCloseHasCutDoesNotEndCleanlyForTheChild(@TempDir Path directory) throws Exception {
    ProcessBuilder command =
        sh("trap 'cat > /dev/null; : > whole; exit' TERM; echo up; while :; do sleep 0.01; done")
            .directory(directory.toFile());
    run(
        () -> {
          try (Subprocess child = Subprocess.start(command)) {
            child.stdout().readLine();
            child.stdin().write(new byte[UNSENT]);
          }
        });
    assertThat(Files.exists(directory.resolve("whole"))).isFalse();
    assertOneLossWasReported();
  }

  @Test
  void aLargeWriteThatIsCancelledEndsTheChildBeforeItsInputEnds(@TempDir Path folder)
      throws Exception {
    Path committed = folder.resolve("committed");
    Async.run(
        realLoop(),
        () -> {
          ProcessBuilder command =
              sh("until [ -e go ]; do sleep 0.01; done; cat >/dev/null; : > committed")
                  .directory(folder.toFile());
          try (Subprocess child = Subprocess.start(command)) {
            assertThatThrownBy(
                    () ->
                        Async.timeout(
                            Duration.ofMillis(1), () -> child.stdin().write(new byte[8 << 20])))
                .isInstanceOf(TimeoutException.class);
            Files.createFile(folder.resolve("go"));
            assertThatThrownBy(() -> child.stdin().write("more"))
                .hasMessageContaining("was cancelled");
            child.stdin().close();
            assertThat(child.waitFor()).isNotZero();
          }
        });
    assertThat(committed).doesNotExist();
  }

  @Test
  void aDescendantGetsTheInputThoughTheChildExitsBeforeTheLoopHearsOfTheStart(
      @TempDir Path directory) throws Exception {
    ProcessBuilder command =
        sh("exec 3<&0; (" + AFTER_EXIT + "; : > exited; wc -c <&3) &")
            .directory(directory.toFile());
    run(
        () -> {
          Task<Subprocess.Result> result =
              Async.spawn(() -> Subprocess.run(command, noise(1 << 20)));
          Async.yieldNow();
          Threads.waitUntil(() -> Files.exists(directory.resolve("exited")));
          assertThat(text(result.await().stdout())).contains("1048576");
        });
  }
}

package io.dueloop.process;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.net.AsyncInput;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@OnFastestKind
class SubprocessTest extends SubprocessFixture {
  SubprocessTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void runGivesTheStatusAndBothOutputs() throws Exception {
    run(
        () -> {
          Subprocess.Result result = Subprocess.run(sh("cat; echo out; echo err >&2; exit 3"));
          assertThat(result.status()).isEqualTo(3);
          assertThat(text(result.stdout())).isEqualTo("out\n");
          assertThat(text(result.stderr())).isEqualTo("err\n");
        });
  }

  @Test
  void withNoInputRunGivesTheChildAnEmptyPipe() throws Exception {
    run(
        () ->
            assertThat(text(Subprocess.run(sh("[ -p /dev/stdin ] && wc -c")).stdout()).strip())
                .isEqualTo("0"));
  }

  @Test
  void runGivesOutputsOfAnySizeUpToExactlyTheLimit() throws Exception {
    run(
        () -> {
          for (int size : new int[] {0, 1, 1023, 1024, 1025, 5120, 87_040, 87_041, 700_000}) {
            byte[] input = noise(size);
            Subprocess.Result result = Subprocess.run(sh("tee /dev/stderr"), input, 2 * size);
            assertThat(Arrays.mismatch(result.stdout(), input)).isEqualTo(-1);
            assertThat(Arrays.mismatch(result.stderr(), input)).isEqualTo(-1);
          }
        });
  }

  @Test
  void aTaskTalksToAChildLineByLine() throws Exception {
    run(
        () -> {
          try (Subprocess cat = Subprocess.start(new ProcessBuilder("cat"))) {
            for (int i = 0; i < 20; i++) {
              cat.stdin().write("line " + i + "\n");
              assertThat(cat.stdout().readLine()).isEqualTo("line " + i);
            }
            cat.stdin().write("last");
            cat.stdin().shutdownOutput();
            cat.stdin().flush();
            assertThatThrownBy(() -> cat.stdin().write("more"))
                .hasMessageContaining("after shutdownOutput");
            assertThat(cat.stdout().readLine()).isEqualTo("last");
            assertThat(cat.stdout().readLine()).isNull();
            assertThat(cat.exited().await()).isZero();
          }
        });
  }

  @Test
  void theStatusComesThoughAGrandchildHoldsThePipe() throws Exception {
    run(
        () -> {
          try (Subprocess child = Subprocess.start(sh("sleep 60 & echo $!; wait"))) {
            ProcessHandle grandchild = nextPid(child);
            try {
              child.handle().destroyForcibly();
              assertThat(child.waitFor()).isEqualTo(137);
              child.close();
              assertThat(runs(grandchild)).isTrue();
            } finally {
              grandchild.destroyForcibly();
            }
          }
        });
  }

  @Test
  void whatAGrandchildWritesAfterTheExitIsStillRead() throws Exception {
    run(
        () -> {
          String script = "exec 3<&0; (read a <&3; echo one; echo two) & echo up; exec sleep 60";
          try (Subprocess child = Subprocess.start(sh(script))) {
            assertThat(child.stdout().readLine()).isEqualTo("up");
            child.handle().destroyForcibly();
            child.waitFor();
            child.stdin().close();
            assertThat(text(child.stdout().readExactly(8))).isEqualTo("one\ntwo\n");
            assertThat(child.stdout().readLine()).isNull();
          }
        });
  }

  @Test
  void largeInputNeitherDeadlocksNorFailsWhenItIsNotWanted() throws Exception {
    byte[] input = noise(4 << 20);
    run(
        () -> {
          Subprocess.Result head = Subprocess.run(new ProcessBuilder("head", "-c", "1"), input);
          assertThat(head.status()).isZero();
          assertThat(head.stdout()).containsExactly(input[0]);
          assertThat(
                  Arrays.mismatch(Subprocess.run(new ProcessBuilder("cat"), input).stdout(), input))
              .isEqualTo(-1);
          assertThat(Arrays.mismatch(Subprocess.run(sh("cat >&2"), input).stderr(), input))
              .isEqualTo(-1);
        });
  }

  @Test
  void allOutputCanBeReadAfterTheExit() throws Exception {
    run(
        () -> {
          for (int i = 0; i < 100; i++) {
            try (Subprocess child =
                Subprocess.start(new ProcessBuilder("head", "-c", "50000", "/dev/zero"))) {
              assertThat(child.waitFor()).isZero();
              assertThat(child.stdout().readExactly(50_000)).hasSize(50_000);
              assertThat(child.stdout().read(ByteBuffer.allocate(1))).isEqualTo(-1);
            }
          }
        });
  }

  @Test
  void runNamesTheLimitOrTheMissingProgram() throws Exception {
    List<ProcessHandle> before = children();
    run(
        () -> {
          assertThatThrownBy(() -> Subprocess.run(new ProcessBuilder("yes")))
              .isInstanceOf(IOException.class)
              .hasMessageContainingAll("'yes'", "limit of 67108864 bytes", "outputLimit");
          assertThat(Subprocess.run(sh("printf abc; printf de >&2"), new byte[0], 5).stdout())
              .hasSize(3);
          assertThatThrownBy(() -> Subprocess.run(sh("printf abc; printf de >&2"), new byte[0], 4))
              .isInstanceOf(IOException.class)
              .hasMessageContaining("limit of 4 bytes");
          assertThatThrownBy(() -> Subprocess.run(new ProcessBuilder("no-such-program")))
              .isInstanceOf(IOException.class)
              .hasMessageContaining("no-such-program");
        });
    assertThat(children()).isSubsetOf(before);
    awaitIdleThreads();
  }

  @Test
  void aChildThatIsNotReadFromIsHeldUp(@TempDir Path directory) throws Exception {
    Path done = directory.resolve("done");
    run(
        () -> {
          try (Subprocess child =
              Subprocess.start(
                  sh("printf x; read go; head -c 999999 /dev/zero; : > done")
                      .directory(directory.toFile()))) {
            child.stdout().readExactly(1);
            child.stdin().close();
            // The thread tells the loop before it waits, so with no backlog nobody will make room.
            while (!Files.exists(done) && !(aPumpWaitsForRoom() && real.stats().backlog() == 0)) {
              Async.sleep(ofMillis(1));
            }
            assertThat(done).doesNotExist();
            child.stdout().readExactly(999_999);
            child.waitFor();
            assertThat(done).exists();
          }
        });
  }

  @Test
  void aWriterWaitsForTheChildAndFailsWhenItHasGone() throws Exception {
    run(
        () -> {
          try (Subprocess child =
              Subprocess.start(sh("head -c 1 >/dev/null; echo began; exec sleep 60"))) {
            Task<?> writer = Async.spawn(() -> child.stdin().write(new byte[2 << 20]));
            Task<?> flusher = Async.spawn(() -> child.stdin().flush());
            assertThat(child.stdout().readLine()).isEqualTo("began");
            assertThat(writer.isDone() || flusher.isDone()).isFalse();
            child.handle().destroy();
            assertThatThrownBy(writer::await)
                .isInstanceOf(IOException.class)
                .hasMessageContaining("'sh'");
            assertThatThrownBy(flusher::await).isInstanceOf(IOException.class);
          }
        });
  }

  @Test
  void oneChildsOutputIsTransferredToAnother() throws Exception {
    run(
        () -> {
          try (Subprocess from = Subprocess.start(sh("read go; head -c 5000000 /dev/zero"));
              Subprocess to = Subprocess.start(new ProcessBuilder("wc", "-c"))) {
            AsyncInput zeros = from.stdout();
            from.stdin().close();
            assertThat(zeros.transferTo(to.stdin())).isEqualTo(5_000_000);
            to.stdin().close();
            assertThat(to.stdout().readLine()).endsWith("5000000");
          }
        });
  }

  @Test
  void theBuilderMayChangeOnceStartWasCalled(@TempDir Path directory) throws Exception {
    Files.writeString(directory.resolve("file"), "here");
    ProcessBuilder command =
        sh("echo $ADDED ${HOME-unset}; cat file").directory(directory.toFile());
    command.environment().put("ADDED", "first");
    command.environment().remove("HOME");
    run(
        () -> {
          Task<Subprocess.Result> task = Async.spawn(() -> Subprocess.run(command));
          Async.yieldNow();
          command.command().set(2, "echo changed");
          command.directory(null).environment().put("ADDED", "second");
          assertThat(text(task.await().stdout())).isEqualTo("first unset\nhere");
        });
  }

  @Test
  void redirectedOutputsAreEmptyAndARedirectedInputRefusesWrites(@TempDir Path directory)
      throws Exception {
    Path in = Files.writeString(directory.resolve("in"), "from a file");
    Path out = directory.resolve("out");
    ProcessBuilder cat =
        new ProcessBuilder("cat")
            .redirectInput(in.toFile())
            .redirectOutput(out.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    run(
        () -> {
          try (Subprocess child = Subprocess.start(cat)) {
            assertThatThrownBy(() -> child.stdin().write("x"))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("redirected");
            assertThat(child.stdout().readLine()).isNull();
            assertThat(child.stderr().readLine()).isNull();
            assertThat(child.waitFor()).isZero();
          }
          assertThat(out).hasContent("from a file");
          assertThat(Subprocess.run(cat).stdout()).isEmpty();
          assertThatThrownBy(() -> Subprocess.run(cat, new byte[1]))
              .isInstanceOf(IllegalArgumentException.class);
          Subprocess.Result merged =
              Subprocess.run(sh("echo a; echo b >&2").redirectErrorStream(true));
          assertThat(text(merged.stdout())).isEqualTo("a\nb\n");
          assertThat(merged.stderr()).isEmpty();
        });
  }

  @Test
  void misuseIsNamedBeforeAnythingStarts() throws Exception {
    assertThatThrownBy(() -> Subprocess.run(sh(":"))).hasMessageContaining("only inside a task");
    run(
        () -> {
          assertThatThrownBy(() -> Subprocess.start(new ProcessBuilder()))
              .hasMessageContaining("command is empty");
          assertThatThrownBy(() -> Subprocess.run(sh(":"), new byte[0], -1))
              .hasMessageContaining("outputLimit is -1");
        });
  }

  @Test
  void aLoopIsNotIdleWhileAChildRuns() {
    Task<Subprocess.Result> task =
        Async.spawn(loop, () -> Subprocess.run(sh("sleep 0.05; echo late")));
    loop.runUntilIdle();
    assertThat(text(task.resultNow().stdout())).isEqualTo("late\n");
  }
}

package io.dueloop.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.net.AsyncInput;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Real children. {@link #run} is in real time, with a limit that only a hang reaches. */
abstract class SubprocessFixture extends LoopFixture {
  /** It says when it is ready. Ignoring a signal is inherited, so its own child ignores it too. */
  static final String STUBBORN = "trap '' TERM; sleep 60 & echo $!; wait";

  /** For a descendant: it waits until the child has exited and has been reaped. */
  static final String AFTER_EXIT = "while kill -0 $$ 2>/dev/null; do sleep 0.01; done";

  final EventLoop real = realLoop();

  SubprocessFixture(TaskThreads threads) {
    super(threads);
  }

  final void run(Action<Exception> body) throws Exception {
    Async.run(real, () -> Async.timeout(ofSeconds(50), body));
  }

  static ProcessBuilder sh(String script) {
    return new ProcessBuilder("sh", "-c", script);
  }

  static String text(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  static byte[] noise(int count) {
    byte[] bytes = new byte[count];
    new SplittableRandom(count).nextBytes(bytes);
    return bytes;
  }

  /** The process whose id the child prints next. */
  static ProcessHandle nextPid(Subprocess child) throws IOException {
    return ProcessHandle.of(Long.parseLong(requireNonNull(child.stdout().readLine())))
        .orElseThrow();
  }

  /** An orphan may stay a zombie for a while, and then has no command. */
  static boolean runs(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }

  static boolean runsPidIn(Path file) throws IOException {
    return ProcessHandle.of(Long.parseLong(Files.readString(file).strip()))
        .filter(SubprocessFixture::runs)
        .isPresent();
  }

  /** Zombies count too. */
  static List<ProcessHandle> children() {
    return ProcessHandle.current().children().toList();
  }

  /** Compare with {@code isSubsetOf}, since those of earlier tests may still be going. */
  static List<String> openPipes() throws IOException {
    List<String> pipes = new ArrayList<>();
    for (File descriptor :
        Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
      try {
        pipes.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (NoSuchFileException closed) {
        // Such as that of the listing itself.
      }
    }
    pipes.removeIf(target -> !target.startsWith("pipe:"));
    return pipes;
  }

  /** Whether a thread that reads a child's output has stopped, because nobody takes the bytes. */
  static boolean aPumpWaitsForRoom() {
    return Thread.getAllStackTraces().values().stream()
        .map(Arrays::toString)
        .anyMatch(stack -> stack.contains("Object.wait") && stack.contains("InputPump.awaitTake"));
  }

  /** Lets a script go on from {@code read go}, once its output is safe from being dropped. */
  static AsyncInput askForOutputAndGo(Subprocess child) {
    AsyncInput output = child.stdout();
    child.stdin().close();
    return output;
  }

  /** Reads an endless output, which begins after {@code read go}, until the loop polls its pipe. */
  static void readUntilLent(Subprocess child) throws IOException {
    AsyncInput output = askForOutputAndGo(child);
    while (EventLoop.current().stats().channels() == 0) {
      output.readExactly(4096);
    }
  }

  static void awaitIdleThreads() {
    Threads.waitUntil(
        () ->
            Thread.getAllStackTraces().values().stream()
                .flatMap(Stream::of)
                .map(StackTraceElement::getClassName)
                .noneMatch(
                    name ->
                        name.matches(
                            "java.lang.Process(Handle)?Impl.*|io.dueloop.process.Child.*|.*InputPump")));
  }
}

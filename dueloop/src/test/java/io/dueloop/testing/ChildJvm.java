package io.dueloop.testing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.TaskThreads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A program of the tests in a JVM of its own, for what may crash, hang or use up a resource. */
public final class ChildJvm implements AutoCloseable {
  private final Path output = Files.createTempFile("dueloop-child", ".txt");
  private final Process process;

  /**
   * Starts it, under a cap on memory and time.
   *
   * @param limits arguments for the shell's ulimit, or empty
   */
  public ChildJvm(String limits, List<String> flags, Class<?> main, Object... args)
      throws IOException {
    this(Path.of(""), limits, flags, main, args);
  }

  /** Starts it in another working directory. */
  public ChildJvm(Path folder, String limits, List<String> flags, Class<?> main, Object... args)
      throws IOException {
    List<String> command = new ArrayList<>();
    if (!limits.isEmpty()) {
      command.addAll(List.of("sh", "-c", "ulimit " + limits + " && exec \"$@\"", "sh"));
    }
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-Xmx256m",
            "-XX:ErrorFile=target/hs_err_%p.log",
            "-cp",
            System.getProperty("java.class.path")));
    if (TaskThreads.CARRIED.isAvailable()) {
      command.add("--add-opens=java.base/java.lang=ALL-UNNAMED");
    }
    if (limits.contains("-n")) {
      // On Linux, the JIT compiler's threads open the container's cgroup files now and then. That
      // would take the last descriptor from a test that counts on it. Other systems lack the flag.
      command.addAll(List.of("-XX:+IgnoreUnrecognizedVMOptions", "-XX:-UseContainerSupport"));
    }
    command.addAll(flags);
    command.add(main.getName());
    Stream.of(args).map(String::valueOf).forEach(command::add);
    process =
        new ProcessBuilder(command)
            .directory(folder.toAbsolutePath().toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  /** The flag that gave this JVM dueloop-agent. */
  public static String ownAgent() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.matches("-javaagent:.*agent[^/]*\\.jar"))
        .findFirst()
        .orElseThrow();
  }

  /** The flags with which a child can simulate as this JVM does. */
  public static List<String> agentFlags() {
    return List.of(ownAgent(), "-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2");
  }

  /** Runs it to a successful end, and returns what it printed. */
  public static String run(Class<?> main, Object... args) throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of(), main, args)) {
      return child.finish(0);
    }
  }

  public String output() {
    try {
      return Files.readString(output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void awaitOutput(String text) {
    Threads.waitUntil(() -> !process.isAlive() || output().contains(text));
    assertThat(output()).contains(text);
  }

  /** Sends a signal, such as "TERM", to this child. */
  public void signal(String name) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  public String finish(int expectedStatus) throws InterruptedException {
    assertThat(process.waitFor(90, SECONDS)).as(() -> "ended in time:\n" + output()).isTrue();
    assertThat(process.exitValue()).as(this::output).isEqualTo(expectedStatus);
    return output();
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly();
    Files.delete(output);
  }
}

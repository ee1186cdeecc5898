package io.dueloop.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** How an example ended, and what it printed, in a JVM of its own. */
public record Launch(int status, String output) {
  public static Launch of(Class<?> example, String... arguments)
      throws IOException, InterruptedException {
    return of(start(example, arguments));
  }

  public static Process start(Class<?> example, String... arguments) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    ProcessBuilder builder =
        new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), example.getName());
    builder.command().addAll(List.of(arguments));
    return builder.redirectErrorStream(true).start();
  }

  public static Launch of(Process process) throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Launch(process.waitFor(), output);
  }

  public String successfulOutput() {
    assertThat(status).as(output).isZero();
    return output;
  }
}

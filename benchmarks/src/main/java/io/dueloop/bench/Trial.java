package io.dueloop.bench;

import io.dueloop.bench.Workload.Contender;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One contender doing one workload once, in a JVM of its own. */
final class Trial {
  private Trial() {}

  static double[] fork(Workload workload, Contender contender) throws Exception {
    return figuresOf(
        java(
            contender.jvmFlags(),
            Trial.class,
            workload.name(),
            String.valueOf(workload.contenders().indexOf(contender))));
  }

  static List<String> java(List<String> flags, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-XX:+UseG1GC",
            "-Xms2g",
            "-Xmx2g",
            "-XX:+AlwaysPreTouch",
            "--enable-native-access=ALL-UNNAMED",
            "-Dio.netty.leakDetection.level=disabled"));
    if (Runtime.version().feature() >= 23) {
      command.add("--sun-misc-unsafe-memory-access=allow"); // Netty is faster with it.
    }
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  static Process start(List<String> command) throws IOException {
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  /** Runs a program that prints one line of figures. */
  static double[] figuresOf(List<String> command) throws Exception {
    Process process = start(command);
    try {
      Meter.check(
          process.waitFor(5, TimeUnit.MINUTES) && process.exitValue() == 0,
          "the trial failed: see above");
      return Stream.of(process.inputReader().readLine().split(" "))
          .mapToDouble(Double::parseDouble)
          .toArray();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, error) -> {
          error.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    Workload workload =
        Workloads.all().stream()
            .filter(each -> each.name().equals(arguments[0]))
            .findFirst()
            .orElseThrow();
    Contender contender = workload.contenders().get(Integer.parseInt(arguments[1]));
    double[] figures = contender.measure().run();
    if (contender.role() == Workload.Role.OURS && workload.name().equals("fire")) {
      Meter.check(figures[1] + figures[2] == 0, "timers ran early or out of order");
    }
    System.out.println(
        Arrays.stream(figures).mapToObj(Double::toString).collect(Collectors.joining(" ")));
    System.exit(0);
  }
}

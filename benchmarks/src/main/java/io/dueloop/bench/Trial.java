package io.dueloop.bench;

import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.Processes;
import io.dueloop.bench.harness.Workload;
import io.dueloop.bench.harness.Workload.Contender;
import java.util.Arrays;
import java.util.stream.Collectors;

/** One contender doing one workload once, in a JVM of its own. */
final class Trial {
  private Trial() {}

  static double[] fork(Workload workload, Contender contender) throws Exception {
    return Processes.figuresOf(
        Processes.java(
            contender.jvmFlags(),
            Trial.class,
            workload.name(),
            String.valueOf(workload.contenders().indexOf(contender))));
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

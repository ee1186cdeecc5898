package io.dueloop.bench.harness;

import static io.dueloop.bench.harness.Workload.Contender.ours;
import static io.dueloop.bench.harness.Workload.Contender.peer;
import static java.time.Duration.ofMillis;

import io.dueloop.task.Async;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/**
 * Workloads that set a feature beside the plain JDK code that a user would write in its place. Each
 * runs at a small and a large size, with and without the JVM flag.
 */
public final class PlainJava {
  /**
   * Does a few milliseconds of work at a size, checks it, and returns how many operations that was.
   */
  public interface Sized {
    long run(int size) throws Exception;
  }

  /** Two sizes, and what the figure at each is the cost of, such as "a group of 3". */
  public record Sizes(int small, String smallUnit, int large, String largeUnit) {}

  private interface Place {
    double[] run(Callable<double[]> trial) throws Exception;
  }

  private PlainJava() {}

  /** Our side runs in a task, and the JDK's on a virtual thread. */
  public static Workload inTask(String name, String title, Sizes sizes, Sized dueloop, Sized jdk) {
    return workload(
        name,
        title,
        sizes,
        measure(trial -> Async.run(trial::call), sizes, dueloop),
        measure(PlainJava::onVirtualThread, sizes, jdk));
  }

  /** Both sides run on the main thread. */
  public static Workload outside(String name, String title, Sizes sizes, Sized dueloop, Sized jdk) {
    return workload(
        name,
        title,
        sizes,
        measure(Callable::call, sizes, dueloop),
        measure(Callable::call, sizes, jdk));
  }

  private static Workload workload(
      String name, String title, Sizes sizes, Workload.Measure dueloop, Workload.Measure jdk) {
    return new Workload(
        name,
        title,
        List.of("ns CPU for " + sizes.smallUnit, "ns CPU for " + sizes.largeUnit),
        2,
        List.of(
            ours("Dueloop", dueloop),
            ours(Names.NO_FLAG, dueloop).withFlags(),
            peer("plain JDK", jdk)));
  }

  private static Workload.Measure measure(Place place, Sizes sizes, Sized work) {
    Meter.Round small = () -> work.run(sizes.small);
    Meter.Round large = () -> work.run(sizes.large);
    return () ->
        place.run(
            () -> {
              warmUp(small, large);
              return new double[] {
                Meter.repeat(small, ofMillis(700))[0], Meter.repeat(large, ofMillis(700))[0]
              };
            });
  }

  /**
   * Runs both sizes in turns until the compiler has nearly settled, since its CPU time counts too.
   * That takes three turns for most work, and up to twelve for TLS.
   */
  private static void warmUp(Meter.Round small, Meter.Round large) throws Exception {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    boolean compiling = true;
    for (int turn = 0; turn < 3 || (compiling && turn < 12); turn++) {
      long millis = compiler.getTotalCompilationTime();
      Meter.repeat(small, ofMillis(400));
      Meter.repeat(large, ofMillis(400));
      compiling = compiler.getTotalCompilationTime() - millis > 150;
    }
  }

  private static double[] onVirtualThread(Callable<double[]> trial) throws Exception {
    FutureTask<double[]> result = new FutureTask<>(trial);
    Thread.startVirtualThread(result);
    return result.get();
  }
}

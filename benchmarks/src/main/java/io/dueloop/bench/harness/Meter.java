package io.dueloop.bench.harness;

import static java.time.Duration.ofMillis;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;

/** What the whole process spends. */
public final class Meter {
  /** Does some work, and returns how many operations that was. */
  public interface Round {
    long run() throws Exception;
  }

  private Meter() {}

  /**
   * Repeats the round to warm up, and then to measure. The second stretch is long enough for a
   * clock that ticks every 10 ms.
   *
   * @return CPU time and elapsed time for each operation, in nanoseconds
   */
  public static double[] steady(Round round) throws Exception {
    return steady(round, ofMillis(1500));
  }

  public static double[] steady(Round round, Duration each) throws Exception {
    repeat(round, each);
    return repeat(round, each);
  }

  public static double[] cpuOnly(double[] figures) {
    return new double[] {figures[0]};
  }

  public static double[] repeat(Round round, Duration atLeast) throws Exception {
    long operations = 0;
    long cpu = cpuNanos();
    long started = System.nanoTime();
    do {
      operations += round.run();
    } while (System.nanoTime() - started < atLeast.toNanos());
    return new double[] {
      (double) (cpuNanos() - cpu) / operations, (double) (System.nanoTime() - started) / operations
    };
  }

  private static long cpuNanos() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
  }

  public static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  public static double quantile(double[] values, double share) {
    return Arrays.stream(values).sorted().toArray()[(int) (values.length * share)];
  }

  public static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException("The work was not done: " + otherwise);
    }
  }
}

package io.dueloop.bench.sim;

import io.dueloop.bench.harness.Meter;
import io.dueloop.sim.Simulation;
import java.util.stream.IntStream;

/**
 * What a second thread adds to a search. Two virtual cores may share a real one from one second to
 * the next, so one thread and two take turns, and so does arithmetic that shares nothing.
 */
final class SearchThreads {
  /** A compiler that is still at work takes the core that a second thread needs. */
  private static final int WARM_UP_SEEDS = 12_000;

  private static final int TURNS = 5;
  private static final int SEEDS_PER_THREAD = 1_000;

  private SearchThreads() {}

  /** Seeds a second on one thread and on two, their ratio, and the same ratio for arithmetic. */
  static double[] measure() throws InterruptedException {
    secondsToSearch(1, WARM_UP_SEEDS);
    secondsToCompute(2);
    double[] searching = new double[2];
    double[] computing = new double[2];
    for (int turn = 0; turn < TURNS; turn++) {
      for (int threads = 1; threads <= 2; threads++) {
        searching[threads - 1] += secondsToSearch(threads, threads * SEEDS_PER_THREAD) / threads;
        computing[threads - 1] += secondsToCompute(threads) / threads;
      }
    }
    return new double[] {
      TURNS * SEEDS_PER_THREAD / searching[0],
      TURNS * SEEDS_PER_THREAD / searching[1],
      searching[0] / searching[1],
      computing[0] / computing[1]
    };
  }

  private static double secondsToSearch(int threads, int seeds) {
    System.setProperty("dueloop.sim.threads", Integer.toString(threads));
    long started = System.nanoTime();
    Simulation.explore(seeds, Simulated::tripsUnderFaults);
    return (System.nanoTime() - started) / 1e9;
  }

  /** Each thread does the same work. */
  private static double secondsToCompute(int threads) throws InterruptedException {
    long started = System.nanoTime();
    for (Thread thread :
        IntStream.range(0, threads)
            .mapToObj(i -> Thread.ofPlatform().start(SearchThreads::compute))
            .toList()) {
      thread.join();
    }
    return (System.nanoTime() - started) / 1e9;
  }

  /** Several chains of sums at once, so that it keeps a whole core busy. */
  private static void compute() {
    long a = 1;
    long b = 2;
    long c = 3;
    long d = 4;
    for (int i = 0; i < 100_000_000; i++) {
      a += i;
      b ^= a + i;
      c += b >>> 1;
      d ^= c + i;
    }
    Meter.check(d != 0, "the sums were left out");
  }
}

package io.dueloop.bench.harness;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A server in a process of its own, which prints its port on loopback. */
public final class ServerProcess implements AutoCloseable {
  public final int port;
  private final Process process;

  public ServerProcess(List<String> command) throws IOException {
    process = Processes.start(command);
    String line = process.inputReader().readLine();
    Meter.check(line != null, "the server did not start: see above");
    port = Integer.parseInt(line);
  }

  /**
   * Of all its threads. Linux counts it exactly and rounds to 10 ms, which is 0.5% of two seconds.
   */
  long cpuNanos() {
    return process.info().totalCpuDuration().orElseThrow().toNanos();
  }

  /** Gently at first, so that a profiler can write its file. */
  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join().destroyForcibly();
  }
}

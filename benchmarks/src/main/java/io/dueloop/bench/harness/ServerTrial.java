package io.dueloop.bench.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/**
 * A server in a process of its own, and the load to put on it.
 *
 * <p>A shared machine's speed drifts by more than servers differ. So those of one workload all run
 * together, and are loaded in short turns, one at a time. The drift then affects them alike.
 *
 * @param command starts the server, which prints its port
 * @param turns how many turns are measured, after as many to warm up
 */
public record ServerTrial(Callable<List<String>> command, Client client, int turns)
    implements Workload.Measure {
  public interface Client {
    /** Returns one turn of the load, which counts its requests. */
    Meter.Round connect(int port) throws Exception;
  }

  /** With a smaller heap than other trials have, since many run at once. */
  public static List<String> java(List<String> flags, Class<?> main, String... arguments) {
    List<String> all = new ArrayList<>(List.of("-Xms512m", "-Xmx512m"));
    all.addAll(flags);
    return Processes.java(all, main, arguments);
  }

  @Override
  public double[] run() throws Exception {
    return together(List.of(this)).get(0);
  }

  /** For each server, its CPU time and the elapsed time of a request, in microseconds. */
  public static List<double[]> together(List<ServerTrial> trials) throws Exception {
    List<ServerProcess> servers = new ArrayList<>();
    try {
      List<Meter.Round> loads = new ArrayList<>();
      for (ServerTrial trial : trials) {
        servers.add(new ServerProcess(trial.command.call()));
        loads.add(trial.client.connect(servers.getLast().port));
      }
      takeTurns(servers, loads, trials.get(0).turns);
      return takeTurns(servers, loads, trials.get(0).turns);
    } finally {
      servers.forEach(ServerProcess::close);
    }
  }

  private static List<double[]> takeTurns(
      List<ServerProcess> servers, List<Meter.Round> loads, int turns) throws Exception {
    long[] cpuBefore = servers.stream().mapToLong(ServerProcess::cpuNanos).toArray();
    long[] elapsed = new long[servers.size()];
    long[] requests = new long[servers.size()];
    for (int turn = 0; turn < turns; turn++) {
      for (int i = 0; i < servers.size(); i++) {
        long started = System.nanoTime();
        requests[i] += loads.get(i).run();
        elapsed[i] += System.nanoTime() - started;
      }
    }
    return IntStream.range(0, servers.size())
        .mapToObj(
            i ->
                new double[] {
                  (servers.get(i).cpuNanos() - cpuBefore[i]) / 1e3 / requests[i],
                  elapsed[i] / 1e3 / requests[i]
                })
        .toList();
  }
}

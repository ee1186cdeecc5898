package io.dueloop.bench.sim;

import static io.dueloop.bench.harness.Names.CPU;
import static io.dueloop.bench.harness.Workload.Contender.ours;
import static io.dueloop.bench.harness.Workload.Contender.peer;

import io.dueloop.bench.harness.Workload;
import io.dueloop.bench.tasks.TaskSwitch;
import java.util.List;

/** The workloads of the simulation, beside the same work on a real loop. */
public final class SimulationWorkloads {

  private SimulationWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        new Workload(
            "simulation-trip",
            "A TCP round trip of 64 bytes between two tasks",
            CPU,
            1,
            List.of(
                ours("Dueloop, simulated", () -> Simulated.roundTrip(2)),
                ours("Dueloop, among 10 hosts", () -> Simulated.roundTrip(10)),
                ours("Dueloop, among 100 hosts", () -> Simulated.roundTrip(100)),
                peer("real loopback", Simulated::realRoundTrip).carrying())),
        new Workload(
            "simulation-step",
            "One step of a simulated host's task",
            CPU,
            1,
            List.of(
                ours("Dueloop, simulated", Simulated::step),
                peer("a task switch on a real loop", TaskSwitch::dueloop).carrying())),
        new Workload(
            "simulation-microraft",
            "Three MicroRaft nodes that write twice a second, under faults",
            List.of("simulated s for each s of CPU"),
            0,
            List.of(ours("Dueloop", Simulated::microRaft))),
        new Workload(
            "simulation-threads",
            "A search of three pairs of hosts that make 600 round trips, under faults",
            List.of("seeds a second on 1 thread", "on 2", "times as many", "times for arithmetic"),
            0,
            List.of(ours("Dueloop", SearchThreads::measure))),
        new Workload(
            "simulation-growth",
            "Growth over 10,000 seeds with the usual kinds of fault",
            List.of("KiB of heap", "KiB of direct memory", "threads"),
            0,
            List.of(ours("Dueloop", Simulated::growth))));
  }
}

package io.dueloop.bench;

import static io.dueloop.bench.Workload.Contender.ours;
import static io.dueloop.bench.Workload.Contender.peer;
import static io.dueloop.bench.Workloads.CPU;
import static io.dueloop.bench.Workloads.VERTX;
import static io.dueloop.bench.Workloads.VIRTUAL;

import io.dueloop.bench.Workload.Contender;
import java.util.ArrayList;
import java.util.List;

/** The workloads of tasks, and how each peer is set up for them. */
final class TaskWorkloads {
  private static final String ONE_CARRIER = "-Djdk.virtualThreadScheduler.parallelism=1";

  private TaskWorkloads() {}

  static List<Workload> all() {
    return List.of(taskSwitch(), sleepers(), cancelling());
  }

  private static Workload taskSwitch() {
    List<Contender> contenders =
        new ArrayList<>(
            List.of(
                ours("Dueloop", TaskSwitch::dueloop),
                ours("Dueloop, no JVM flag", TaskSwitch::dueloop).withFlags().against(VERTX),
                peer(VIRTUAL, TaskSwitch::virtualThreads),
                peer(VIRTUAL + ", one carrier", TaskSwitch::virtualThreads).withFlags(ONE_CARRIER),
                peer(VERTX, TaskSwitch::vertx)));
    contenders.addAll(Python.peers("switch", 200_000));
    return new Workload("switch", "Task switch through two queues", CPU, 1, contenders);
  }

  private static Workload sleepers() {
    return new Workload(
        "sleepers",
        "Each of 200,000 sleeping tasks",
        List.of("bytes", "ns CPU"),
        2,
        List.of(ours("Dueloop", Sleepers::dueloop), peer(VIRTUAL, Sleepers::virtualThreads)));
  }

  private static Workload cancelling() {
    return new Workload(
        "cancel",
        "End each of 10,000 and of 100,000 waiting tasks",
        List.of("ns", "ns at ten times the size"),
        2,
        List.of(
            ours("Dueloop, apart", () -> Cancelling.dueloop(Cancelling.Shape.APART)),
            ours("Dueloop, in a chain", () -> Cancelling.dueloop(Cancelling.Shape.CHAIN)),
            ours("Dueloop, in a lattice", () -> Cancelling.dueloop(Cancelling.Shape.LATTICE)),
            peer(VIRTUAL + ", apart", Cancelling::virtualThreads)));
  }
}

package io.dueloop.bench.tasks;

import static io.dueloop.bench.harness.Names.CPU;
import static io.dueloop.bench.harness.Names.NO_FLAG;
import static io.dueloop.bench.harness.Names.VERTX;
import static io.dueloop.bench.harness.Names.VIRTUAL;
import static io.dueloop.bench.harness.Workload.Contender.ours;
import static io.dueloop.bench.harness.Workload.Contender.peer;

import io.dueloop.bench.harness.Python;
import io.dueloop.bench.harness.Workload;
import io.dueloop.bench.harness.Workload.Contender;
import io.dueloop.bench.harness.Workload.Measure;
import java.util.ArrayList;
import java.util.List;

/** The workloads of tasks, and how each peer is set up for them. */
public final class TaskWorkloads {
  private static final String ONE_CARRIER = "-Djdk.virtualThreadScheduler.parallelism=1";
  private static final String ON_ONE_CARRIER = VIRTUAL + ", one carrier";
  private static final String KOTLIN = "Kotlin coroutines";

  private TaskWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        taskSwitch(), sleepers(), unusedTimeout(), firedTimeout(), select(), cancelling());
  }

  private static Workload taskSwitch() {
    List<Contender> contenders =
        new ArrayList<>(
            List.of(
                ours("Dueloop", TaskSwitch::dueloop).against(ON_ONE_CARRIER),
                ours(NO_FLAG, TaskSwitch::dueloop).withFlags().against(VERTX),
                peer(VIRTUAL, TaskSwitch::virtualThreads),
                peer(ON_ONE_CARRIER, TaskSwitch::virtualThreads).withFlags(ONE_CARRIER),
                peer(KOTLIN, TaskSwitch::kotlin),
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
        List.of(
            ours("Dueloop", Sleepers::dueloop).against(VIRTUAL),
            ours(NO_FLAG, Sleepers::dueloop).withFlags().against(VIRTUAL),
            peer(VIRTUAL, Sleepers::virtualThreads),
            peer(KOTLIN, Sleepers::kotlin)));
  }

  private static Workload unusedTimeout() {
    return new Workload(
        "timeout-unused",
        "Task switch under a time-out that does not fire",
        CPU,
        1,
        onOneThread(
            Timeouts::unusedOnDueloop, Timeouts::unusedOnVirtualThreads, Timeouts::unusedOnKotlin));
  }

  private static Workload firedTimeout() {
    return new Workload(
        "timeout-fired",
        "A time-out of 1 ms that fires and is caught, in each of 1,000 tasks",
        CPU,
        1,
        onOneThread(
            Timeouts::firedOnDueloop, Timeouts::firedOnVirtualThreads, Timeouts::firedOnKotlin));
  }

  private static Workload select() {
    return new Workload(
        "select",
        "Task switch, where one of the two tasks selects on two queues",
        CPU,
        1,
        onOneThread(Selecting::dueloop, Selecting::virtualThreads, Selecting::kotlin));
  }

  private static List<Contender> onOneThread(Measure dueloop, Measure virtual, Measure kotlin) {
    return List.of(
        ours("Dueloop", dueloop),
        ours(NO_FLAG, dueloop).withFlags(),
        peer(ON_ONE_CARRIER, virtual).withFlags(ONE_CARRIER),
        peer(KOTLIN, kotlin));
  }

  private static Workload cancelling() {
    return new Workload(
        "cancel",
        "End each of 10,000 and of 100,000 waiting tasks",
        List.of("ns", "ns at ten times the size"),
        2,
        List.of(
            ours("Dueloop, apart", () -> Cancelling.dueloop(Cancelling.Shape.APART)),
            ours(NO_FLAG + ", apart", () -> Cancelling.dueloop(Cancelling.Shape.APART)).withFlags(),
            ours("Dueloop, in a chain", () -> Cancelling.dueloop(Cancelling.Shape.CHAIN)),
            ours("Dueloop, in a lattice", () -> Cancelling.dueloop(Cancelling.Shape.LATTICE)),
            peer(VIRTUAL + ", apart", Cancelling::virtualThreads)));
  }
}

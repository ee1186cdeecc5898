package io.dueloop.bench;

import io.dueloop.bench.harness.Workload;
import io.dueloop.bench.http.HttpWorkloads;
import io.dueloop.bench.net.CacheWorkloads;
import io.dueloop.bench.net.ExchangeWorkloads;
import io.dueloop.bench.net.NetworkWorkloads;
import io.dueloop.bench.net.StreamWorkloads;
import io.dueloop.bench.process.ProcessWorkloads;
import io.dueloop.bench.sim.SimulationWorkloads;
import io.dueloop.bench.tasks.CompositionWorkloads;
import io.dueloop.bench.tasks.TaskWorkloads;
import io.dueloop.bench.threads.ThreadWorkloads;
import io.dueloop.bench.timers.TimerWorkloads;
import java.util.List;
import java.util.stream.Stream;

/** All workloads. */
final class Workloads {
  private Workloads() {}

  static List<Workload> all() {
    return Stream.of(
            TimerWorkloads.all(),
            TaskWorkloads.all(),
            CompositionWorkloads.all(),
            ThreadWorkloads.all(),
            NetworkWorkloads.all(),
            StreamWorkloads.all(),
            ExchangeWorkloads.all(),
            ProcessWorkloads.all(),
            CacheWorkloads.all(),
            HttpWorkloads.all(),
            SimulationWorkloads.all())
        .flatMap(List::stream)
        .toList();
  }
}

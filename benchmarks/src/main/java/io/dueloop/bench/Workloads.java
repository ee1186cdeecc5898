package io.dueloop.bench;

import java.util.List;
import java.util.stream.Stream;

/** All workloads, and the names that they share. */
final class Workloads {
  static final int MILLION = 1_000_000;
  static final String JDK = "ScheduledThreadPoolExecutor";
  static final String NIO = "Netty NIO";
  static final String EPOLL = "Netty epoll";
  static final String VERTX = "Vert.x";
  static final String VIRTUAL = "virtual threads";
  static final List<String> CPU = List.of("ns CPU");

  private Workloads() {}

  static List<Workload> all() {
    return Stream.of(
            TimerWorkloads.all(),
            TaskWorkloads.all(),
            NetworkWorkloads.all(),
            SimulationWorkloads.all())
        .flatMap(List::stream)
        .toList();
  }
}

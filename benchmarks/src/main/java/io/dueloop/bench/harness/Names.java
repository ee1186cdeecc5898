package io.dueloop.bench.harness;

import java.util.List;

/** The names of peers, sizes and units that workloads share. */
public final class Names {
  public static final int MILLION = 1_000_000;
  public static final String JDK = "ScheduledThreadPoolExecutor";
  public static final String NO_FLAG = "Dueloop, no JVM flag";
  public static final String NIO = "Netty NIO";
  public static final String EPOLL = "Netty epoll";
  public static final String VERTX = "Vert.x";
  public static final String VIRTUAL = "virtual threads";
  public static final List<String> CPU = List.of("ns CPU");

  private Names() {}
}

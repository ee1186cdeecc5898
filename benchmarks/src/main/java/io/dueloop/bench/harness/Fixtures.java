package io.dueloop.bench.harness;

import static java.time.Duration.ofMinutes;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.net.InetSocketAddress;

/** What contenders of several kinds of workload set up in the same way. */
public final class Fixtures {
  public static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);

  private Fixtures() {}

  public static Vertx newVertx() {
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(1)
            .setPreferNativeTransport(true)
            .setMaxEventLoopExecuteTime(ofMinutes(1).toNanos()));
  }
}

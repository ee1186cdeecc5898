package io.dueloop.bench.http;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.ServerProcess;
import io.dueloop.bench.net.NettyHttpServer;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Request;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Callers that share one client, and send GETs to a server in another process. */
final class Clients {
  private static final int CALLERS = 64;
  private static final int EACH = 50;

  /** The JDK's client takes some seconds to be compiled. */
  private static final Duration STRETCH = Duration.ofSeconds(4);

  private Clients() {}

  static double[] dueloop() throws Exception {
    try (ServerProcess server = new ServerProcess(NettyHttpServer.onNetty())) {
      String url = "http://127.0.0.1:" + server.port + "/";
      EventLoop loop = EventLoop.create().start();
      AsyncHttpClient client = Async.submit(loop, () -> AsyncHttpClient.create()).get();
      Callable<Boolean> caller = repeating(() -> client.handle(Request.get(url)).text());
      return measure(
          () ->
              Async.submit(
                      loop,
                      () ->
                          TaskGroup.run(
                              group -> {
                                for (int i = 0; i < CALLERS; i++) {
                                  group.spawn(caller::call);
                                }
                              }))
                  .get());
    }
  }

  static double[] jdk() throws Exception {
    try (ServerProcess server = new ServerProcess(NettyHttpServer.onNetty());
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
        HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      String url = "http://127.0.0.1:" + server.port + "/";
      Callable<Boolean> caller =
          repeating(
              () ->
                  client
                      .send(
                          HttpRequest.newBuilder(URI.create(url)).build(),
                          HttpResponse.BodyHandlers.ofString())
                      .body());
      return measure(
          () -> {
            for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(CALLERS, caller))) {
              done.get();
            }
            return true;
          });
    }
  }

  private static Callable<Boolean> repeating(Callable<String> get) {
    return () -> {
      for (int i = 0; i < EACH; i++) {
        Meter.check(get.call().equals(WebServer.GREETING), "a reply is wrong");
      }
      return true;
    };
  }

  private static double[] measure(Callable<?> round) throws Exception {
    double[] nanos =
        Meter.steady(
            () -> {
              round.call();
              return CALLERS * EACH;
            },
            STRETCH);
    return new double[] {nanos[0] / 1e3};
  }
}

package io.dueloop.bench.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.bench.harness.Fixtures;
import java.nio.ByteBuffer;
import java.util.concurrent.Executors;
import java.util.logging.LogManager;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The two small routes of {@link WebServer}, on servers whose handlers are virtual threads. */
final class ThreadedRoutes {
  private ThreadedRoutes() {}

  static int helidon() {
    LogManager.getLogManager().reset(); // It logs each reset by wrk.
    return io.helidon.webserver.WebServer.builder()
        .host("127.0.0.1")
        .routing(
            routes ->
                routes
                    .get("/plain", (request, response) -> response.send(WebServer.GREETING))
                    .get(
                        "/wait",
                        (request, response) -> {
                          Thread.sleep(WebServer.WAIT);
                          response.send(WebServer.GREETING);
                        }))
        .build()
        .start()
        .port();
  }

  static int jetty() throws Exception {
    Server server = new Server(Fixtures.ANY_PORT);
    ((QueuedThreadPool) server.getThreadPool())
        .setVirtualThreadsExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback done)
              throws InterruptedException {
            if (Request.getPathInContext(request).equals("/wait")) {
              Thread.sleep(WebServer.WAIT);
            }
            response.getHeaders().put("Content-Type", "text/plain");
            response.write(true, ByteBuffer.wrap(WebServer.GREETING.getBytes(UTF_8)), done);
            return true;
          }
        });
    server.start();
    return server.getURI().getPort();
  }
}

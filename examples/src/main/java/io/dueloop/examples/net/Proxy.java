package io.dueloop.examples.net;

import io.dueloop.examples.CommandLine;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.dueloop.task.Body;
import io.dueloop.task.TaskGroup;
import io.dueloop.task.TaskGroupException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A TCP proxy that joins each client to the first of its backends to accept a connection. */
public final class Proxy {
  private static final String USAGE = "proxy PORT BACKEND... (a backend is [127.0.0.1:]PORT)";
  private static final int MOST_CLIENTS = 1_000;

  /** How long clients may hold up the shutdown. */
  private static final Duration DRAIN = Duration.ofSeconds(4);

  /** With no idle limit, a peer that lost its power would hold its place for ever. */
  private static final NetOptions OPTIONS =
      NetOptions.defaults().withIdleTimeout(Duration.ofMinutes(10));

  private Proxy() {}

  public static void main(String[] args) {
    CommandLine.require(args.length >= 2, USAGE);
    List<SocketAddress> all = Stream.of(args).map(Proxy::loopback).toList();
    CommandLine.run(
        () -> {
          Server server =
              start(all.get(0), all.subList(1, all.size()), MOST_CLIENTS, System.err::println);
          System.out.println("Listening on 127.0.0.1:" + server.port());
          server.stopping().onDone(() -> System.out.println("Draining"));
          try {
            server.serveForever(DRAIN); // Ctrl-C cancels this task.
          } finally {
            System.out.println("Stopped");
          }
        });
  }

  private static SocketAddress loopback(String text) {
    String port = text.replaceFirst("^(127\\.0\\.0\\.1|localhost):", "");
    return new InetSocketAddress("127.0.0.1", CommandLine.port(port, USAGE));
  }

  /** Listens on the loop that runs this code. Clients beyond the limit wait in the backlog. */
  public static Server start(
      SocketAddress at,
      List<? extends SocketAddress> backends,
      int mostClients,
      Consumer<String> log)
      throws IOException {
    List<Body<Connection, IOException>> dials = new ArrayList<>();
    backends.forEach(backend -> dials.add(() -> Net.connect(backend, OPTIONS)));
    return Net.listen(
        at, OPTIONS.withMaxConnections(mostClients), client -> serve(client, dials, log));
  }

  /** A failure becomes a reset, so that neither side takes a cut stream for a whole one. */
  private static void serve(
      Connection client, List<Body<Connection, IOException>> dials, Consumer<String> log)
      throws Exception {
    Connection backend;
    try {
      backend = Async.race(dials, Connection::close);
    } catch (TaskGroupException allDown) {
      log.accept("No backend answers: " + allDown.failures());
      client.abort();
      return;
    }
    try (backend) {
      try {
        TaskGroup.run(
            group -> {
              group.spawn(() -> copy(client, backend));
              group.spawn(() -> copy(backend, client));
            });
      } catch (TaskGroupException broken) {
        client.abort();
        backend.abort();
        if (!(broken.getCause() instanceof IOException)) {
          throw broken;
        }
      }
    }
  }

  private static void copy(Connection from, Connection to) throws IOException {
    from.transferTo(to);
    to.shutdownOutput();
  }
}

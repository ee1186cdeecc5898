package io.dueloop.examples;

import io.dueloop.EventLoop;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.dueloop.task.Timeout;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;

/**
 * A cache that speaks the Redis protocol. Each connection is a task, and all share one {@link
 * CacheStore} with no lock. This file has the life of a connection, and of the server.
 */
final class CacheServer {
  private static final Duration IDLE = Duration.ofMinutes(5);

  /** The idle limit once the server is stopping. */
  private static final Duration QUIET = Duration.ofMillis(200);

  /** How long busy clients may hold up the shutdown. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private final CacheStore store = new CacheStore(EventLoop.current());
  private final Set<Timeout> idleLimits = new LinkedHashSet<>();
  private boolean stopping;

  public static void main(String[] args) {
    String usage = "cache-server PORT";
    CommandLine.require(args.length == 1, usage);
    InetSocketAddress at = new InetSocketAddress("127.0.0.1", CommandLine.port(args[0], usage));
    CommandLine.run(
        () -> {
          CacheServer cache = new CacheServer();
          Server server = cache.listen(at);
          System.out.println("Listening on 127.0.0.1:" + server.port());
          try {
            server.closed().await(); // Ctrl-C cancels this wait, and leaves the server alone.
          } finally {
            System.out.println("Stopping");
            cache.stop(server);
            System.out.println("Stopped");
          }
        });
  }

  Server listen(SocketAddress at) throws IOException {
    return Net.listen(at, this::serve);
  }

  /** Accepts no more, lets each client go as soon as it is quiet, and cuts off the rest. */
  void stop(Server server) {
    stopping = true;
    idleLimits.forEach(idle -> idle.rescheduleAfter(QUIET));
    server.shutdown(GRACE);
  }

  private void serve(Connection client) throws IOException {
    try {
      Timeout.run(IDLE, idle -> answerAll(client, idle));
    } catch (TimeoutException silent) {
      // Returning closes the connection.
    } catch (ProtocolException malformed) {
      Async.timeoutOrElse(GRACE, () -> refuse(client, malformed), () -> {});
    }
  }

  private void answerAll(Connection client, Timeout idle) throws IOException {
    CacheCommands commands = new CacheCommands(store, client, () -> allow(idle, Timeout.NEVER));
    idleLimits.add(idle);
    try {
      for (List<String> request; (request = Resp.read(client)) != null; ) {
        String reply = commands.execute(request);
        if (reply == null) {
          return;
        }
        allow(idle, IDLE);
        Resp.write(client, reply); // The replies to a pipeline leave together.
      }
    } finally {
      idleLimits.remove(idle);
    }
  }

  private void allow(Timeout idle, Duration silence) {
    idle.rescheduleAfter(stopping ? QUIET : silence);
  }

  /** Closing with input unread would reset the connection, and could destroy the reply. */
  private static void refuse(Connection client, ProtocolException why) throws IOException {
    Resp.write(client, Resp.error("ERR Protocol error: " + why.getMessage()));
    client.shutdownOutput();
    ByteBuffer dropped = ByteBuffer.allocate(4096);
    while (client.read(dropped) >= 0) {
      dropped.clear();
    }
  }
}

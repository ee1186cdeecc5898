package io.dueloop.examples.cache;

import io.dueloop.EventLoop;
import io.dueloop.examples.CommandLine;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Timeout;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * A cache that speaks the Redis protocol. Each connection is a task, and all share one {@link
 * CacheStore} with no lock. This file has the life of a connection, and of the server.
 */
public final class CacheServer {
  private static final Duration IDLE = Duration.ofMinutes(5);

  /** The idle limit once the server is stopping. */
  private static final Duration QUIET = Duration.ofMillis(200);

  /** How long busy clients may hold up the shutdown. */
  static final Duration GRACE = Duration.ofSeconds(2);

  private final CacheStore store = new CacheStore(EventLoop.current());
  public final Server server;

  /** Listens on the loop that runs this code. */
  public CacheServer(SocketAddress at) throws IOException {
    server = Net.listen(at, this::serve);
  }

  public static void main(String[] args) {
    String usage = "cache-server PORT";
    CommandLine.require(args.length == 1, usage);
    InetSocketAddress at = new InetSocketAddress("127.0.0.1", CommandLine.port(args[0], usage));
    CommandLine.run(
        () -> {
          Server server = new CacheServer(at).server;
          System.out.println("Listening on 127.0.0.1:" + server.port());
          try {
            server.serveForever(GRACE); // Ctrl-C cancels this task.
          } finally {
            System.out.println("Stopped");
          }
        });
  }

  private void serve(Connection client) throws IOException {
    try {
      Timeout.run(IDLE, idle -> answerAll(client, idle));
    } catch (TimeoutException silent) {
      // Returning closes the connection.
    }
  }

  private void answerAll(Connection client, Timeout idle) throws IOException {
    Awaitable<?> stopping = server.stopping();
    Consumer<Duration> allow = silence -> idle.rescheduleAfter(stopping.isDone() ? QUIET : silence);
    stopping.onDone(() -> allow.accept(QUIET));
    CacheCommands commands = new CacheCommands(store, client, () -> allow.accept(Timeout.NEVER));
    try {
      for (List<String> request; (request = Resp.read(client)) != null; ) {
        String reply = commands.execute(request);
        if (reply == null) {
          return;
        }
        allow.accept(IDLE);
        Resp.write(client, reply); // The replies to a pipeline leave together.
      }
    } catch (ProtocolException malformed) {
      Resp.write(client, Resp.error("ERR Protocol error: " + malformed.getMessage()));
    } finally {
      stopping.cancel();
    }
  }
}

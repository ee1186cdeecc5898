package io.dueloop.examples.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.examples.CommandLine;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.task.Async;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One session with the store. It tries the servers in turn until the leader answers. */
final class RaftClient implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMillis(300);
  private static final Duration PAUSE = Duration.ofMillis(20);

  private final List<InetSocketAddress> servers;
  private final String session;
  private long writes;
  private int server;
  private @Nullable Connection connection;

  /** No other client may ever use the same {@code session}. */
  RaftClient(List<InetSocketAddress> servers, String session) {
    this.servers = servers;
    this.session = session;
  }

  public static void main(String[] args) {
    String usage = "raft-client PORT,PORT... (get KEY | set KEY VALUE | incr KEY)";
    CommandLine.require(args.length >= 3, usage);
    List<InetSocketAddress> servers = RaftServer.onLoopback(args[0], usage);
    String command = String.join(" ", List.of(args).subList(1, args.length));
    boolean reads = Store.READ.matcher(command).matches();
    CommandLine.require(reads || Store.WRITE.matcher("session 1 " + command).matches(), usage);
    CommandLine.run(
        () -> {
          try (RaftClient client = new RaftClient(servers, UUID.randomUUID().toString())) {
            String reply =
                Async.timeout(
                    Duration.ofSeconds(10),
                    () -> reads ? client.ask(command) : client.write(command));
            System.out.println(reply);
          } catch (TimeoutException e) {
            throw new IOException(
                "No leader answered in 10 s. Start a majority of the servers. A write may yet take effect.",
                e);
          }
        });
  }

  /**
   * Takes {@code set KEY VALUE} or {@code incr KEY}, which happens once however often it is sent.
   */
  String write(String command) {
    return ask(session + " " + ++writes + " " + command);
  }

  /** Suspends until a leader has answered, so give it a time-out. */
  String ask(String request) {
    String reply;
    while ((reply = askOnce(request)) == null) {
      Async.sleep(PAUSE);
    }
    return reply;
  }

  /** Returns null, and turns to the next server, unless this one answers as the leader. */
  @Nullable String askOnce(String request) {
    boolean answered = false;
    try {
      String reply = Async.timeout(PATIENCE, () -> exchange(request));
      answered = !reply.equals(RaftNode.NOT_LEADER);
      return answered ? reply : null;
    } catch (IOException | TimeoutException downOrCutOff) {
      return null;
    } finally {
      // Also after a cancellation, so that a late reply is never taken for the next one.
      if (!answered) {
        close();
        server = (server + 1) % servers.size();
      }
    }
  }

  private String exchange(String request) throws IOException {
    if (connection == null) {
      connection = Net.connect(servers.get(server));
    }
    connection.write(request + "\n");
    // Not readLine, which would take half a reply at the end of the stream for a whole one.
    byte[] line = connection.readUntil(new byte[] {'\n'});
    if (line == null) {
      throw new EOFException("The server has closed the connection");
    }
    return new String(line, UTF_8);
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.abort();
      connection = null;
    }
  }
}

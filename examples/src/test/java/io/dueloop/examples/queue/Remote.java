package io.dueloop.examples.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.net.Connection;
import io.dueloop.net.ConnectionHandler;
import io.dueloop.net.Net;
import io.dueloop.task.Async;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;

/** A server that answers a line with a line. One task at a time may ask it, on one loop. */
final class Remote {
  static final int PORT = 7000;

  /** The request has surely had no effect. */
  static final String REFUSED = "refused";

  /** The request may have had its effect, or may yet have it. */
  static final String UNKNOWN = "unknown";

  interface Service {
    String answer(String request) throws Exception;
  }

  private final String host;
  private final Duration patience;
  private Connection connection;

  Remote(String host, Duration patience) {
    this.host = host;
    this.patience = patience;
  }

  static ConnectionHandler serving(Service service) {
    return client -> {
      try {
        while (true) {
          client.write(service.answer(readWholeLine(client)) + "\n");
        }
      } catch (IOException gone) {
        // The client asks again, here or elsewhere.
      }
    };
  }

  static boolean isAnswer(String reply) {
    return !reply.equals(REFUSED) && !reply.equals(UNKNOWN);
  }

  String ask(String request) {
    try {
      return Async.timeout(patience, () -> exchange(request));
    } catch (IOException | TimeoutException downOrCutOff) {
      if (connection == null) {
        return REFUSED;
      }
      // So that a late reply is never taken for the next one.
      connection.abort();
      connection = null;
      return UNKNOWN;
    }
  }

  private String exchange(String request) throws IOException {
    if (connection == null) {
      connection = Net.connect(host, PORT);
    }
    connection.write(request + "\n");
    return readWholeLine(connection);
  }

  private static String readWholeLine(Connection from) throws IOException {
    byte[] line = from.readUntil(new byte[] {'\n'});
    if (line == null) {
      throw new EOFException();
    }
    return new String(line, UTF_8);
  }
}

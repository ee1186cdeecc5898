package io.dueloop.stress;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** A task sends a part of a file to an echo server, between two writes, and reads it all back. */
final class FileSender implements Action<IOException> {
  private static final byte[] HEAD = {0, 1, 2};
  private static final byte[] TAIL = {3, 4, 5};

  private final SocketAddress server;
  private final NetOptions options;
  private final Tally tally;
  private final byte[] content = new byte[4 << 20];
  private final FileChannel file;

  FileSender(SocketAddress server, NetOptions options, Tally tally) throws IOException {
    this.server = server;
    this.options = options;
    this.tally = tally;
    ThreadLocalRandom.current().nextBytes(content);
    Path path = Files.write(Files.createTempFile("dueloop-soak", null), content);
    file = FileChannel.open(path, READ, DELETE_ON_CLOSE);
  }

  @Override
  public void run() throws IOException {
    int position = ThreadLocalRandom.current().nextInt(content.length);
    int count = ThreadLocalRandom.current().nextInt(content.length - position + 1);
    try (Connection connection = Net.connect(server, options)) {
      new Visit(connection, position, count).run();
    }
    tally.check(file.position() == 0, "sendFile moved the file's position");
  }

  private final class Visit {
    private final Connection connection;
    private final int position;
    private final int count;

    /** Whether a time-out struck once a part was sent, which fails the connection. */
    private boolean cutMidway;

    Visit(Connection connection, int position, int count) {
      this.connection = connection;
      this.position = position;
      this.count = count;
    }

    void run() {
      ByteBuffer expected = ByteBuffer.allocate(HEAD.length + count + TAIL.length);
      expected.put(HEAD).put(content, position, count).put(TAIL);
      TaskGroup.run(
          group -> {
            group.spawn(this::send);
            try {
              Expected.read(connection, expected.array(), "bytes of files", tally);
            } catch (IOException failure) {
              if (!cutMidway) {
                throw failure;
              }
            }
          });
    }

    private void send() throws IOException {
      connection.write(HEAD);
      boolean sent =
          ThreadLocalRandom.current().nextBoolean()
              && Async.timeoutOrElse(Impatience.moment(), this::sendFile, () -> false);
      if (!sent && connection.failure() != null) {
        cutMidway = true;
        tally.count("files cut midway by a time-out", 1);
        return;
      }
      // A call that timed out and left the connection unharmed must have sent nothing.
      if (!sent) {
        sendFile();
      }
      connection.write(TAIL);
      connection.shutdownOutput();
    }

    private boolean sendFile() throws IOException {
      tally.check(connection.sendFile(file, position, count) == count, "sendFile miscounted");
      return true;
    }
  }
}

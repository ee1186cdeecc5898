package io.dueloop.bench.net;

import static io.dueloop.bench.harness.Fixtures.ANY_PORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.PlainJava;
import io.dueloop.bench.harness.PlainJava.Sizes;
import io.dueloop.bench.harness.Workload;
import io.dueloop.net.Connection;
import io.dueloop.net.ConnectionHandler;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.net.Tls;
import io.dueloop.task.Async;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.util.List;
import javax.net.ssl.SSLContext;

/**
 * A stream from a server to its client, beside the JDK's sockets on virtual threads. Both ends are
 * in one process, and ours are on one loop. Each round has a connection of its own.
 */
public final class StreamWorkloads {
  private static final int KIB = 1 << 10;
  private static final int BLOCK = 64 * KIB;
  private static final int BULK_MIB = 64;
  private static final int BULK_BYTES = BULK_MIB << 20;
  private static final Sizes WRITES =
      new Sizes(KIB, "a MiB in writes of 1 KiB", BLOCK, "a MiB in writes of 64 KiB");

  private StreamWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        PlainJava.inTask(
            "lines",
            "Write lines and read them with readLine, against BufferedWriter and BufferedReader",
            new Sizes(40, "a line of 40 bytes", 2_000, "a line of 2,000"),
            StreamWorkloads::lines,
            StreamWorkloads::jdkLines),
        PlainJava.inTask(
            "frames",
            "Frames that begin with their length, against DataOutputStream and DataInputStream",
            new Sizes(100, "a frame of 100 bytes", 10_000, "a frame of 10,000"),
            StreamWorkloads::frames,
            StreamWorkloads::jdkFrames),
        PlainJava.inTask(
            "bulk",
            "A stream that is read in blocks of 64 KiB, against a Socket with buffered output",
            WRITES,
            StreamWorkloads::bulk,
            StreamWorkloads::jdkBulk),
        PlainJava.inTask(
            "transfer",
            "The same through a proxy that calls transferTo",
            WRITES,
            StreamWorkloads::transfer,
            StreamWorkloads::jdkTransfer),
        PlainJava.inTask(
            "tls-bulk",
            "The same over TLS with no proxy, against SSLSocket",
            WRITES,
            StreamWorkloads::tlsBulk,
            StreamWorkloads::jdkTlsBulk));
  }

  /** Enough messages of this size that the connection's own cost is lost among them. */
  private static int messages(int size) {
    return (16 << 20) / (size + 100);
  }

  private static long lines(int size) throws IOException {
    String line = "x".repeat(size - 1) + "\n";
    ConnectionHandler sender =
        to -> {
          for (int i = messages(size); i > 0; i--) {
            to.write(line);
          }
        };
    try (Server server = Net.listen(ANY_PORT, sender);
        Connection from = Net.connect(server.address())) {
      long bytes = 0;
      for (String got; (got = from.readLine()) != null; ) {
        bytes += got.length() + 1;
      }
      return checkMessages(bytes, size);
    }
  }

  private static long jdkLines(int size) throws Exception {
    String line = "x".repeat(size - 1) + "\n";
    ThreadedServer.Handler sender =
        socket -> {
          Writer to = new BufferedWriter(new OutputStreamWriter(socket.getOutputStream(), UTF_8));
          for (int i = messages(size); i > 0; i--) {
            to.write(line);
          }
          to.flush();
        };
    try (ThreadedServer server = ThreadedServer.plain(sender);
        BufferedReader from =
            new BufferedReader(new InputStreamReader(server.connect().getInputStream(), UTF_8))) {
      long bytes = 0;
      for (String got; (got = from.readLine()) != null; ) {
        bytes += got.length() + 1;
      }
      return checkMessages(bytes, size);
    }
  }

  private static long frames(int size) throws IOException {
    ConnectionHandler sender =
        to -> {
          ByteBuffer header = ByteBuffer.allocate(Integer.BYTES);
          byte[] body = new byte[size];
          for (int i = messages(size); i > 0; i--) {
            to.write(header.clear().putInt(body.length).flip());
            to.write(body);
          }
        };
    try (Server server = Net.listen(ANY_PORT, sender);
        Connection from = Net.connect(server.address())) {
      long bytes = 0;
      for (int i = messages(size); i > 0; i--) {
        int length = ByteBuffer.wrap(from.readExactly(Integer.BYTES)).getInt();
        bytes += from.readExactly(length).length;
      }
      return checkMessages(bytes, size);
    }
  }

  private static long jdkFrames(int size) throws Exception {
    ThreadedServer.Handler sender =
        socket -> {
          DataOutputStream to =
              new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
          byte[] body = new byte[size];
          for (int i = messages(size); i > 0; i--) {
            to.writeInt(body.length);
            to.write(body);
          }
          to.flush();
        };
    try (ThreadedServer server = ThreadedServer.plain(sender);
        DataInputStream from =
            new DataInputStream(new BufferedInputStream(server.connect().getInputStream()))) {
      long bytes = 0;
      for (int i = messages(size); i > 0; i--) {
        byte[] body = new byte[from.readInt()];
        from.readFully(body);
        bytes += body.length;
      }
      return checkMessages(bytes, size);
    }
  }

  private static long checkMessages(long bytes, int size) {
    Meter.check(bytes == (long) messages(size) * size, "not every message arrived");
    return messages(size);
  }

  private static long bulk(int size) throws IOException {
    try (Server server = Net.listen(ANY_PORT, to -> send(to, size))) {
      return receive(Net.connect(server.address()));
    }
  }

  private static long jdkBulk(int size) throws Exception {
    try (ThreadedServer server = ThreadedServer.plain(to -> send(to.getOutputStream(), size))) {
      return receive(server.connect().getInputStream());
    }
  }

  private static long transfer(int size) throws IOException {
    try (Server origin = Net.listen(ANY_PORT, to -> send(to, size));
        Server proxy =
            Net.listen(
                ANY_PORT,
                to -> {
                  try (Connection from = Net.connect(origin.address())) {
                    from.transferTo(to);
                  }
                })) {
      return receive(Net.connect(proxy.address()));
    }
  }

  private static long jdkTransfer(int size) throws Exception {
    try (ThreadedServer origin = ThreadedServer.plain(to -> send(to.getOutputStream(), size));
        ThreadedServer proxy =
            ThreadedServer.plain(
                to -> {
                  try (InputStream from = origin.connect().getInputStream()) {
                    from.transferTo(to.getOutputStream());
                  }
                })) {
      return receive(proxy.connect().getInputStream());
    }
  }

  private static long tlsBulk(int size) throws Exception {
    SSLContext tls = Async.toThread(Identity::context);
    NetOptions options = NetOptions.defaults().withTls(Tls.server(tls));
    try (Server server = Net.listen(ANY_PORT, options, to -> send(to, size))) {
      return receive(Net.connectTls(ANY_PORT.getHostString(), server.port(), tls));
    }
  }

  private static long jdkTlsBulk(int size) throws Exception {
    try (ThreadedServer server =
        ThreadedServer.overTls(Identity.context(), to -> send(to.getOutputStream(), size))) {
      return receive(server.connect().getInputStream());
    }
  }

  private static void send(Connection to, int size) throws IOException {
    byte[] block = new byte[size];
    for (int sent = 0; sent < BULK_BYTES; sent += size) {
      to.write(block);
    }
  }

  private static void send(OutputStream socket, int size) throws IOException {
    OutputStream to = new BufferedOutputStream(socket);
    byte[] block = new byte[size];
    for (int sent = 0; sent < BULK_BYTES; sent += size) {
      to.write(block);
    }
    to.flush();
  }

  private static long receive(Connection from) throws IOException {
    try (from) {
      ByteBuffer block = ByteBuffer.allocate(BLOCK);
      long bytes = 0;
      for (int count; (count = from.read(block.clear())) >= 0; ) {
        bytes += count;
      }
      return checkBulk(bytes);
    }
  }

  private static long receive(InputStream from) throws IOException {
    try (from) {
      byte[] block = new byte[BLOCK];
      long bytes = 0;
      for (int count; (count = from.read(block)) >= 0; ) {
        bytes += count;
      }
      return checkBulk(bytes);
    }
  }

  private static long checkBulk(long bytes) {
    Meter.check(bytes == BULK_BYTES, "not every byte arrived");
    return BULK_MIB;
  }
}

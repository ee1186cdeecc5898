package io.dueloop.stress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A connection through the JDK's sockets, which sends any bytes, and reads responses with none of
 * the code under test. A char of its strings is a byte on the wire. A server that stays silent for
 * a minute causes an {@link AssertionError}, so that it cannot pass for one that has hung up.
 */
final class RawHttp implements AutoCloseable {
  /** A server, and what to trust if it speaks TLS. */
  record Target(SocketAddress address, @Nullable SSLContext tls) {}

  /** The names of the headers are in lower case. */
  record Head(int status, Map<String, String> headers) {}

  private final Socket plain;
  private final Socket socket;
  private final DataInputStream input;

  RawHttp(Target target) throws IOException {
    plain = Misdeed.connect(target.address());
    SSLContext tls = target.tls();
    socket =
        tls == null
            ? plain
            : tls.getSocketFactory().createSocket(plain, "127.0.0.1", plain.getPort(), false);
    input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  static String head(String method, String path, String... headers) {
    StringBuilder head = new StringBuilder(method + " " + path + " HTTP/1.1\r\nHost: soak\r\n");
    for (String header : headers) {
      head.append(header).append("\r\n");
    }
    return head + "\r\n";
  }

  static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  /** A part of the text from its start, which is neither empty nor all of it. */
  static String cut(String text) {
    return text.substring(0, ThreadLocalRandom.current().nextInt(1, text.length()));
  }

  /** Sends it at once, or in a few pieces with pauses between them. */
  void send(String text) throws IOException, InterruptedException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    byte[] bytes = text.getBytes(ISO_8859_1);
    int at = 0;
    for (int cuts = random.nextBoolean() ? 0 : random.nextInt(8); cuts > 0; cuts--) {
      int piece = random.nextInt(bytes.length - at + 1) >> random.nextInt(8);
      socket.getOutputStream().write(bytes, at, piece);
      at += piece;
      Thread.sleep(random.nextInt(10));
    }
    socket.getOutputStream().write(bytes, at, bytes.length - at);
  }

  /** As {@link #send}, but returns false if the server hangs up meanwhile. */
  boolean offer(String text) throws InterruptedException {
    try {
      send(text);
      return true;
    } catch (IOException hungUp) {
      return false;
    }
  }

  void endOutput() throws IOException {
    socket.shutdownOutput();
  }

  /** Makes {@link #close} reset the connection. */
  void resetOnClose() throws IOException {
    plain.setSoLinger(true, 0);
  }

  /** Throws if the connection ends before that many bytes have come. */
  byte[] read(int count) throws IOException {
    byte[] bytes = new byte[count];
    try {
      input.readFully(bytes);
    } catch (SocketTimeoutException silent) {
      throw stuck(silent);
    }
    return bytes;
  }

  /** Throws unless the connection ends in good order. */
  byte[] readToEnd() throws IOException {
    try {
      return input.readAllBytes();
    } catch (SocketTimeoutException silent) {
      throw stuck(silent);
    }
  }

  /** Returns what comes until the connection ends, in whatever way. */
  String drain() {
    StringBuilder rest = new StringBuilder();
    try {
      while (true) {
        rest.append(text(read(1)));
      }
    } catch (IOException end) {
      return rest.toString();
    }
  }

  private static AssertionError stuck(SocketTimeoutException silent) {
    return new AssertionError("The server neither answers nor hangs up.", silent);
  }

  Head readHead() throws IOException {
    String first = readLine();
    if (!first.matches("HTTP/1\\.1 [0-9]{3} .*")) {
      throw new AssertionError("A response begins with: " + first);
    }
    Map<String, String> headers = new HashMap<>();
    for (String line = readLine(); !line.isEmpty(); line = readLine()) {
      String[] parts = line.split(": ", 2);
      headers.put(parts[0].toLowerCase(Locale.ROOT), parts[1]);
    }
    return new Head(Integer.parseInt(first.substring(9, 12)), headers);
  }

  /** Throws if the body can be seen to be cut short. */
  byte[] readBody(Head head) throws IOException {
    String length = head.headers().get("content-length");
    if (length != null) {
      return read(Integer.parseInt(length));
    }
    if (!"chunked".equals(head.headers().get("transfer-encoding"))) {
      return readToEnd();
    }
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    int size;
    do {
      size = Integer.parseInt(readLine(), 16);
      body.writeBytes(read(size));
      if (!readLine().isEmpty()) {
        throw new AssertionError("A chunk is longer than it says.");
      }
    } while (size > 0);
    return body.toByteArray();
  }

  private String readLine() throws IOException {
    StringBuilder line = new StringBuilder();
    while (line.indexOf("\r\n", line.length() - 2) < 0) {
      line.append(text(read(1)));
    }
    return line.substring(0, line.length() - 2);
  }

  /** It says no goodbye in TLS. */
  @Override
  public void close() throws IOException {
    plain.close();
  }
}

package io.dueloop.http.internal.wire;

import io.dueloop.http.internal.message.Body;
import io.dueloop.http.internal.message.Headers;
import io.dueloop.internal.util.Log;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One message on its way out. It is made first, which opens its file and may fail with nothing
 * sent. It then sends its head and its body, together or apart, and must be closed.
 *
 * <p>The framing is chosen here, whatever the headers say. A {@code Content-Length} counts only for
 * a body whose length is not known otherwise. Headers that describe one connection are left out, so
 * a proxy can pass a message on as it is.
 */
public final class MessageWriter implements AutoCloseable {
  /** What becomes of the body. */
  public enum Mode {
    SEND,
    /** For a request that needs no length if it is empty, such as a GET. */
    SEND_IF_ANY,
    /** For HTTP/1.0, which has no chunks: a body of unknown length ends with the connection. */
    SEND_UNCHUNKED,
    /** For the answer to HEAD: the head tells the length, and no body follows. */
    DESCRIBE,
    /** For 1xx, 204 and 304: there is neither framing nor a body. */
    OMIT
  }

  private static final String[] HOP_BY_HOP = {
    "Content-Length",
    "Transfer-Encoding",
    "Connection",
    "Keep-Alive",
    "Upgrade",
    "Proxy-Connection",
    "TE",
    "Trailer"
  };

  /** A body up to this size is copied behind its head, to go in one write. */
  private static final int SMALL = 8 << 10;

  private static final int LONGEST_FRAMING =
      ("Content-Length: " + Long.MAX_VALUE + "\r\n\r\n").length();

  private final Wire wire;
  private final Headers headers;
  private final Body body;
  private final Mode mode;
  private final @Nullable FileChannel file;

  /** -1 if it is not known. */
  private final long length;

  private boolean begun;

  /**
   * It suspends if there is a file to open.
   *
   * @throws NoSuchFileException if the body's file is no regular file
   */
  public MessageWriter(Wire wire, Headers headers, Body given, Mode mode) throws IOException {
    byte[] whole = given instanceof Body.Received received ? received.input().whole() : null;
    this.wire = wire;
    this.headers = headers;
    this.mode = mode;
    body = whole != null ? new Body.Bytes(whole) : given;
    file = body instanceof Body.File named ? Async.toThread(() -> open(named.path())) : null;
    try {
      length = file != null ? file.size() : lengthOfBody();
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private static FileChannel open(Path path) throws IOException {
    if (!Files.isRegularFile(path)) {
      throw new NoSuchFileException(path.toString(), null, "It is no regular file");
    }
    return FileChannel.open(path);
  }

  private long lengthOfBody() {
    if (body instanceof Body.Received received) {
      return received.input().length();
    }
    if (body instanceof Body.Bytes given && (given.bytes().length > 0 || mode != Mode.DESCRIBE)) {
      return given.bytes().length;
    }
    String declared = headers.first("Content-Length");
    if (declared != null && !declared.matches("[0-9]{1,18}")) {
      throw new IllegalArgumentException(
          "The Content-Length "
              + Log.quote(declared)
              + " is no number. Set the body's length in bytes, or leave the header out.");
    }
    return declared != null ? Long.parseLong(declared) : body instanceof Body.Bytes ? 0 : -1;
  }

  /** Whether only closing the connection can end the body. */
  public boolean endsWithConnection() {
    return length < 0 && mode == Mode.SEND_UNCHUNKED;
  }

  /** Whether any of the message may have been sent. */
  public boolean hasBegun() {
    return begun;
  }

  /**
   * Sends the head and the body. If this throws once it {@link #hasBegun}, the caller must cut the
   * connection.
   *
   * @param start the first line and the caller's own header lines, each with its CRLF
   * @throws Exception whatever the body's writer throws
   */
  public void send(String start) throws Exception {
    if (body instanceof Body.Bytes given && given.bytes().length <= SMALL && sendsBody()) {
      ByteBuffer message = head(start, given.bytes());
      begun = true;
      wire.write(message);
    } else {
      sendHead(start);
      sendBody();
    }
  }

  /** The first half of {@link #send}. */
  public void sendHead(String start) throws IOException {
    begun = true;
    wire.write(head(start, new byte[0]));
  }

  /** The second half of {@link #send}. */
  public void sendBody() throws Exception {
    if (!sendsBody()) {
      return;
    }
    if (file != null) {
      wire.sendFile(file, length);
    } else if (body instanceof Body.Bytes given) {
      wire.write(ByteBuffer.wrap(given.bytes()));
    } else if (body instanceof Body.Streamed streamed) {
      BodyOutput.run(wire, length, isChunked(), streamed.writer());
    } else if (body instanceof Body.Received received) {
      BodyOutput.run(wire, length, isChunked(), received.input()::transferTo);
    }
  }

  private boolean sendsBody() {
    return mode != Mode.DESCRIBE && mode != Mode.OMIT;
  }

  private boolean isChunked() {
    return length < 0 && (mode == Mode.SEND || mode == Mode.SEND_IF_ANY);
  }

  /** The head, followed by these bytes. */
  private ByteBuffer head(String start, byte[] behind) {
    int most = start.length() + LONGEST_FRAMING + behind.length;
    for (int line = 0; line < headers.size(); line++) {
      most += headers.name(line).length() + headers.value(line).length() + ": \r\n".length();
    }
    byte[] head = new byte[most];
    int at = put(start, head, 0);
    boolean namesOthers = headers.first("Connection") != null;
    for (int line = 0; line < headers.size(); line++) {
      String name = headers.name(line);
      if (!isHopByHop(name) && !(namesOthers && headers.hasToken("Connection", name))) {
        at = putLine(name, headers.value(line), head, at);
      }
    }
    if (isChunked()) {
      at = putLine("Transfer-Encoding", "chunked", head, at);
    } else if (mode != Mode.OMIT && length >= (mode == Mode.SEND_IF_ANY ? 1 : 0)) {
      at = putLine("Content-Length", Long.toString(length), head, at);
    }
    return ByteBuffer.wrap(head).position(endLine(head, at)).put(behind).flip();
  }

  private static int putLine(String name, String value, byte[] head, int from) {
    int at = put(name, head, from);
    head[at++] = ':';
    head[at++] = ' ';
    return endLine(head, put(value, head, at));
  }

  private static int endLine(byte[] head, int at) {
    head[at] = '\r';
    head[at + 1] = '\n';
    return at + 2;
  }

  @SuppressWarnings("deprecation") // It keeps each character's low byte, and a head is Latin-1.
  private static int put(String text, byte[] head, int at) {
    text.getBytes(0, text.length(), head, at);
    return at + text.length();
  }

  private static boolean isHopByHop(String name) {
    for (String hop : HOP_BY_HOP) {
      if (hop.length() == name.length() && hop.equalsIgnoreCase(name)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}

package io.dueloop.http.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dueloop.net.Connection;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;

/** The server's end of a connection, for tests that script every byte of it. */
final class Peer {
  final Connection connection;

  /** Counts the server's connections from 1. */
  final int number;

  /** The last request's first line and headers. */
  String head = "";

  Peer(Connection connection, int number) {
    this.connection = connection;
    this.number = number;
  }

  /** Reads a request's headers, and returns false if the client has closed instead. */
  boolean next() throws IOException {
    byte[] bytes = connection.readUntil("\r\n\r\n".getBytes(ISO_8859_1));
    head = bytes == null ? "" : new String(bytes, ISO_8859_1);
    return bytes != null;
  }

  String method() {
    return head.split(" ", -1)[0];
  }

  String path() {
    return head.split(" ", -1)[1];
  }

  /** The value of a header, or "-". */
  String header(String name) {
    Matcher line = Pattern.compile("(?im)^" + name + ": (.*)$").matcher(head);
    return line.find() ? line.group(1) : "-";
  }

  String body() throws IOException {
    if (header("Transfer-Encoding").equals("chunked")) {
      StringBuilder body = new StringBuilder();
      for (String chunk = chunk(); !chunk.isEmpty(); chunk = chunk()) {
        body.append(chunk);
      }
      return body.toString();
    }
    String length = header("Content-Length");
    return length.equals("-") ? "" : read(Integer.parseInt(length));
  }

  String chunk() throws IOException {
    String size = new String(requireLine(), ISO_8859_1);
    String chunk = read(Integer.parseInt(size, 16));
    requireLine();
    return chunk;
  }

  private byte[] requireLine() throws IOException {
    byte[] line = connection.readUntil(new byte[] {'\r', '\n'});
    if (line == null) {
      throw new EOFException();
    }
    return line;
  }

  String read(int count) throws IOException {
    return new String(connection.readExactly(count), ISO_8859_1);
  }

  /** Sends each character as a byte. */
  void send(String bytes) throws IOException {
    connection.write(bytes.getBytes(ISO_8859_1));
  }

  void reply(int status, String body, String... headers) throws IOException {
    send(head(status, body.length(), headers) + body);
  }

  static String head(int status, long length, String... headers) {
    StringBuilder head = new StringBuilder("HTTP/1.1 " + status + " X\r\n");
    for (String header : headers) {
      head.append(header).append("\r\n");
    }
    return head + (length < 0 ? "" : "Content-Length: " + length + "\r\n") + "\r\n";
  }

  static String chunkOf(String bytes) {
    return Integer.toHexString(bytes.length()) + "\r\n" + bytes + "\r\n";
  }

  static String gzip(String text) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(ISO_8859_1));
    }
    return packed.toString(ISO_8859_1);
  }
}

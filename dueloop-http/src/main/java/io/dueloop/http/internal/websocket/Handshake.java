package io.dueloop.http.internal.websocket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dueloop.http.WebSocket;
import io.dueloop.http.internal.message.Body;
import io.dueloop.http.internal.message.Headers;
import io.dueloop.http.internal.message.RequestMessage;
import io.dueloop.http.internal.message.ResponseMessage;
import io.dueloop.http.internal.message.Settings;
import io.dueloop.http.internal.wire.MessageWriter;
import io.dueloop.http.internal.wire.Wire;
import io.dueloop.internal.stream.Entropy;
import io.dueloop.internal.util.Log;
import io.dueloop.task.Awaitable;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The opening handshake of RFC 6455, section 4, for the server and the client. */
public final class Handshake {
  private static final String UPGRADE = "Upgrade: websocket\r\nConnection: Upgrade\r\n";
  private static final String KEY = "Sec-WebSocket-Key";
  private static final String ACCEPT = "Sec-WebSocket-Accept";
  private static final String VERSION = "Sec-WebSocket-Version";
  private static final String PROTOCOL = "Sec-WebSocket-Protocol";
  private static final String EXTENSIONS = "Sec-WebSocket-Extensions";
  private static final String KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  private static final Pattern SIXTEEN_BYTES = Pattern.compile("[A-Za-z0-9+/]{22}==");

  private Handshake() {}

  /** The answer to a request that may not switch to WebSocket, or null if it may. */
  public static @Nullable ResponseMessage refusal(RequestMessage request, Settings settings) {
    if (!upgrades(request.fields) || !request.headers(VERSION).equals(List.of("13"))) {
      return ResponseMessage.of(426)
          .withHeader(VERSION, "13")
          .withBody("This is a WebSocket. Connect with a client of version 13.");
    }
    if (!request.method().equals("GET")
        || !SIXTEEN_BYTES.matcher(String.join(",", request.headers(KEY))).matches()) {
      return ResponseMessage.of(400).withBody("A WebSocket needs a GET with one " + KEY + ".");
    }
    if (!request.headers("Origin").stream().allMatch(from -> allows(from, request, settings))) {
      return ResponseMessage.of(403)
          .withBody("This origin may not open a WebSocket. See HttpOptions.withAllowedOrigins.");
    }
    return null;
  }

  private static boolean upgrades(Headers headers) {
    return headers.hasToken("Upgrade", "websocket") && headers.hasToken("Connection", "upgrade");
  }

  /** The server's own scheme is unknown behind a proxy that ends TLS, so either will do. */
  private static boolean allows(String origin, RequestMessage request, Settings settings) {
    String host = request.header("Host");
    String given = canonical(origin);
    return (host != null
            && (given.equals(canonical("http://" + host))
                || given.equals(canonical("https://" + host))))
        || settings.allowedOrigins.stream()
            .anyMatch(allowed -> allowed.equals("*") || given.equals(canonical(allowed)));
  }

  /** In lower case, and with no default port. */
  private static String canonical(String origin) {
    String lower = origin.toLowerCase(Locale.ROOT);
    return lower.replaceFirst(lower.startsWith("https:") ? "(:443)?/?$" : "(:80)?/?$", "");
  }

  /**
   * Sends the 101 for a request that has no {@link #refusal}, and runs the socket to its end.
   *
   * @param stopping done once the server shuts down; it is of the caller's loop
   * @throws Exception what the handler threw, unless the socket caused it
   */
  public static void serve(
      RequestMessage request,
      ResponseMessage response,
      Wire wire,
      Settings settings,
      Awaitable<?> stopping)
      throws Exception {
    // A client fails a socket whose subprotocol it has not offered.
    String subprotocol = response.header(PROTOCOL);
    Headers headers = response.fields.without(ACCEPT).without(EXTENSIONS);
    if (subprotocol != null && !request.fields.hasToken(PROTOCOL, subprotocol)) {
      subprotocol = null;
      headers = headers.without(PROTOCOL);
    }
    String accept = ACCEPT + ": " + accept(request.headers(KEY).get(0)) + "\r\n";
    try (MessageWriter head =
        new MessageWriter(wire, headers, Body.NONE, MessageWriter.Mode.OMIT)) {
      head.send("HTTP/1.1 101 Switching Protocols\r\n" + UPGRADE + accept);
    }
    new HandlerRun(wire, settings, subprotocol)
        .run(((Body.Upgrade) response.content).handler(), stopping);
  }

  /** A key for one request. */
  public static String newKey() {
    byte[] key = new byte[16];
    Entropy.source().nextBytes(key);
    return Base64.getEncoder().encodeToString(key);
  }

  /** The header lines that ask for a WebSocket, each with its CRLF. */
  public static String requestLines(String key) {
    return UPGRADE + VERSION + ": 13\r\n" + KEY + ": " + key + "\r\n";
  }

  /**
   * Checks the server's answer, and starts the socket, which then owns the connection.
   *
   * @throws IOException if the answer is wrong, in which case the caller closes the connection
   */
  public static WebSocket open(
      ResponseMessage response, RequestMessage request, String key, Wire wire, Settings settings)
      throws IOException {
    String subprotocol = response.header(PROTOCOL);
    String fault = null;
    if (response.status() != 101) {
      fault = "it answered with the status " + response.status();
    } else if (!upgrades(response.fields)) {
      fault = "it switched to another protocol";
    } else if (!response.headers(ACCEPT).equals(List.of(accept(key)))) {
      fault = "its " + ACCEPT + " does not match the key";
    } else if (response.header(EXTENSIONS) != null) {
      fault = "it chose an extension, and none is supported";
    } else if (subprotocol != null && !request.fields.hasToken(PROTOCOL, subprotocol)) {
      fault = "it chose the subprotocol " + Log.quote(subprotocol) + ", which was not offered";
    }
    if (fault != null) {
      throw new IOException("The server opened no WebSocket for " + request + ": " + fault + ".");
    }
    return new Session(wire, true, settings, subprotocol, new Session.Observer() {});
  }

  private static String accept(String key) {
    try {
      byte[] salted = (key + KEY_SUFFIX).getBytes(ISO_8859_1);
      return Base64.getEncoder().encodeToString(MessageDigest.getInstance("SHA-1").digest(salted));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("WebSocket needs SHA-1, which this JVM lacks.", e);
    }
  }
}

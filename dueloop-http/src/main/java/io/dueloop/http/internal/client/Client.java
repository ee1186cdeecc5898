package io.dueloop.http.internal.client;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.http.WebSocket;
import io.dueloop.http.internal.message.Body;
import io.dueloop.http.internal.message.RequestMessage;
import io.dueloop.http.internal.message.ResponseMessage;
import io.dueloop.http.internal.message.Settings;
import io.dueloop.http.internal.websocket.Handshake;
import io.dueloop.http.internal.wire.InflatingInput;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Tls;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.ProtocolException;
import java.security.NoSuchAlgorithmException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** What is behind an {@code AsyncHttpClient}: the way of a request through redirects and pools. */
public final class Client {
  private static final Set<String> IDEMPOTENT =
      Set.of("GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE");

  /** Without a bound, a crawler's idle connections would use up the file descriptors. */
  private static final int MOST_IDLE_ORIGINS = 1000;

  private final Settings settings;
  private final AtomicReference<@Nullable EventLoop> owner = new AtomicReference<>();

  /** Only the origins that have a connection or a request, the least recently used first. */
  private final Map<Origin, Pool> pools = new LinkedHashMap<>(16, 0.75f, true);

  private final NetOptions plain;

  /** Null until it is needed, if it takes the JVM's trust. */
  private @Nullable NetOptions secure;

  private volatile boolean closed;

  public Client(Settings settings) {
    this.settings = settings;
    plain = settings.net.withoutTls();
    secure = settings.net.hasTls() ? settings.net : null;
  }

  public ResponseMessage send(RequestMessage first) throws IOException {
    checkCaller();
    if (first.method().equals("CONNECT")) {
      throw new IllegalArgumentException("The client makes no tunnels. Use Net.connect for one.");
    }
    // A range of a gzip stream cannot be inflated, and HEAD should describe what GET returns.
    boolean inflates =
        first.header("Accept-Encoding") == null
            && first.header("Range") == null
            && !first.method().equals("HEAD");
    RequestMessage request = first;
    for (int followed = 0; ; followed++) {
      Origin origin = Origin.of(request.target);
      ResponseMessage response =
          exchange(origin, request, inflates ? "Accept-Encoding: gzip\r\n" : "");
      try {
        request = settings.redirects == 0 ? null : Redirects.follow(request, origin, response);
      } catch (IOException e) {
        response.close();
        throw e;
      }
      if (request == null) {
        return inflates ? inflated(response) : response;
      }
      response.close();
      if (followed == settings.redirects) {
        throw new ProtocolException(
            first
                + " was redirected more than "
                + followed
                + " times, which is the limit of HttpOptions.withMaxRedirects.");
      }
    }
  }

  private ResponseMessage exchange(Origin origin, RequestMessage request, String lines)
      throws IOException {
    checkOpen();
    String start = start(origin, request, lines);
    Pool pool = poolFor(origin);
    pool.takePlace();
    try {
      checkOpen();
      ClientConnection idle = pool.takeIdle();
      if (idle != null) {
        Exchange attempt = new Exchange(pool, idle, request, settings);
        try {
          return attempt.run(start);
        } catch (IOException e) {
          if (!attempt.metStaleConnection(e)
              || !IDEMPOTENT.contains(request.method())
              || !canResend(request.content)) {
            throw e;
          }
        }
      }
      ClientConnection made = connect(origin);
      pool.add(made);
      return new Exchange(pool, made, request, settings).run(start);
    } catch (Throwable e) {
      pool.freePlace();
      throw e;
    }
  }

  private Pool poolFor(Origin origin) {
    Pool pool = pools.get(origin);
    if (pool == null) {
      if (pools.size() >= MOST_IDLE_ORIGINS) {
        pools.values().stream().filter(Pool::isUnused).findFirst().ifPresent(Pool::close);
      }
      pool = new Pool(EventLoop.current(), origin, settings, () -> pools.remove(origin));
      pools.put(origin, pool);
    }
    return pool;
  }

  static boolean canResend(Body body) {
    return body instanceof Body.Received received
        ? received.input().whole() != null || received.input().length() == 0
        : !(body instanceof Body.Streamed);
  }

  private static String start(Origin origin, RequestMessage request, String lines) {
    return request.method()
        + " "
        + request.target.pathAndQuery()
        + " HTTP/1.1\r\n"
        + (request.header("Host") == null ? "Host: " + origin.authority() + "\r\n" : "")
        + (request.header("User-Agent") == null ? "User-Agent: Dueloop\r\n" : "")
        + lines;
  }

  private ResponseMessage inflated(ResponseMessage response) {
    if (response.header("Content-Encoding") != null
        && response.content instanceof Body.Received received) {
      String codings = String.join(",", response.headers("Content-Encoding"));
      if (codings.equalsIgnoreCase("gzip") || codings.equalsIgnoreCase("x-gzip")) {
        return response.with(
            response.fields.without("Content-Encoding").without("Content-Length"),
            new Body.Received(new InflatingInput(received.input(), settings.bodyLimit)));
      }
    }
    return response;
  }

  private ClientConnection connect(Origin origin) throws IOException {
    Connection connection =
        Net.connect(origin.name(), origin.port(), origin.secure() ? secure() : plain);
    if (closed) {
      connection.abort();
      throw closedFailure();
    }
    return new ClientConnection(connection, settings);
  }

  private NetOptions secure() throws IOException {
    if (secure == null) {
      try {
        // The first call reads the trusted certificates from disk.
        SSLContext trust = Async.toThread(() -> SSLContext.getDefault());
        secure = plain.withTls(Tls.client(trust));
      } catch (NoSuchAlgorithmException e) {
        throw new SSLException(
            "The JVM's default TLS context cannot be loaded. Check the javax.net.ssl properties, or give one with HttpOptions.withNet.",
            e);
      }
    }
    return secure;
  }

  public WebSocket webSocket(RequestMessage request) throws IOException {
    checkCaller();
    if (!request.method().equals("GET")
        || !(request.content instanceof Body.Bytes given && given.bytes().length == 0)) {
      throw new IllegalArgumentException(
          "A WebSocket begins with a GET that has no body. Use Request.get(url).");
    }
    Origin origin = Origin.of(request.target);
    checkOpen();
    String key = Handshake.newKey();
    ClientConnection made = connect(origin);
    try {
      ResponseMessage response =
          new Exchange(null, made, request, settings)
              .run(start(origin, request, Handshake.requestLines(key)));
      return Handshake.open(response, request, key, made.wire, settings);
    } catch (Throwable e) {
      made.wire.connection.abort();
      throw e;
    }
  }

  private void checkCaller() {
    Task.current();
    EventLoop loop = EventLoop.current();
    if (owner.get() != loop && !owner.compareAndSet(null, loop)) {
      throw wrongLoop();
    }
  }

  private IllegalStateException wrongLoop() {
    return new IllegalStateException(
        "This AsyncHttpClient belongs to "
            + owner.get()
            + ", and was called from elsewhere. Create a client for each loop, or call it through Async.submit(loop, ...).");
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw closedFailure();
    }
  }

  static IOException closedFailure() {
    return new IOException(
        "The AsyncHttpClient is closed. Keep it open until its responses have been read.");
  }

  public void close() {
    EventLoop loop = owner.get();
    boolean hasPools = !closed && loop != null && !loop.isClosed();
    if (hasPools && !requireNonNull(loop).inLoop()) {
      throw wrongLoop();
    }
    closed = true;
    if (hasPools) {
      List.copyOf(pools.values()).forEach(Pool::close);
    }
  }
}

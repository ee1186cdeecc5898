package io.dueloop.net;

import io.dueloop.internal.socket.ConnectionLimit;
import io.dueloop.internal.socket.Sockets;
import io.dueloop.internal.stream.Source;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.task.Timeout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The settings of connections, servers and UDP sockets. It is immutable, so any thread may use it:
 * each {@code with} method returns a changed copy, and none suspends. Time limits read the loop's
 * clock, and {@link Timeout#NEVER} lifts one.
 */
public final class NetOptions {
  static final Resolver SYSTEM_RESOLVER = host -> List.of(InetAddress.getAllByName(host));

  private static final NetOptions DEFAULTS = new NetOptions(new Values());

  /** Behind a final field, so that a copy is published safely. */
  final Values values;

  private NetOptions(Values values) {
    this.values = values;
  }

  /** The defaults, which each {@code with} method states. */
  public static NetOptions defaults() {
    return DEFAULTS;
  }

  /** Uses TLS from the first byte. The default is plain text. */
  public NetOptions withTls(Tls tls) {
    return with(copy -> copy.tls = Require.given(tls, "tls"));
  }

  /** Undoes {@link #withTls}, for a client that speaks to some peers in plain text. */
  public NetOptions withoutTls() {
    return with(copy -> copy.tls = null);
  }

  /** Whether these options {@linkplain #withTls use TLS}. */
  public boolean hasTls() {
    return values.tls != null;
  }

  /**
   * Sets one of the {@link StandardSocketOptions}, such as {@code SO_KEEPALIVE} or {@code
   * SO_REUSEPORT}, on each socket that has it. By default, {@code TCP_NODELAY} is on, and so is
   * {@code SO_KEEPALIVE}, which finds a vanished peer after two minutes of silence. The options of
   * {@code jdk.net.ExtendedSocketOptions} set other times. A positive {@code SO_LINGER} is ignored,
   * since it would block the loop: see {@link #withCloseTimeout}.
   */
  public <T> NetOptions withSocketOption(SocketOption<T> option, T value) {
    return with(
        copy ->
            copy.socketOptions.put(Require.given(option, "option"), Require.given(value, "value")));
  }

  /** How many connections may wait to be accepted, if the kernel allows. The default is 4,096. */
  public NetOptions withBacklog(int connections) {
    return with(copy -> copy.backlog = Require.atLeast(1, connections, "connections"));
  }

  /**
   * How many connections a server has at once, over all its loops. At that many it stops accepting,
   * and further peers wait in the {@linkplain #withBacklog backlog}. A connection counts from
   * before its TLS handshake until its socket is closed and its handler has ended. The default is
   * no limit.
   */
  public NetOptions withMaxConnections(int most) {
    return with(copy -> copy.maxConnections = Require.atLeast(1, most, "most"));
  }

  /**
   * The address that connecting binds its socket to first. Port 0 picks a free one. A fixed port
   * serves one attempt at a time, so a host's addresses are then tried in turn and do not race.
   * Servers and adopted channels ignore it. By default, the system chooses.
   *
   * @throws IllegalArgumentException unless it is a resolved {@link InetSocketAddress}
   */
  public NetOptions withLocalAddress(SocketAddress from) {
    if (!(Sockets.resolved(from) instanceof InetSocketAddress inet)) {
      throw new IllegalArgumentException(
          from
              + " is not an IP address. To give a Unix-domain client a name, bind and connect a channel, and pass it to Net.adopt.");
    }
    return with(copy -> copy.localAddress = inet);
  }

  /**
   * The limit on resolving a name and connecting, which includes waiting for room in the listener's
   * backlog. The default is 30 seconds.
   */
  public NetOptions withConnectTimeout(Duration limit) {
    return with(copy -> copy.connectNanos = Nanos.positive(limit, "limit"));
  }

  /**
   * The limit on a TLS handshake. The default is 30 seconds.
   *
   * <p>If the loop was blocked past the limit, that starts afresh, once.
   */
  public NetOptions withHandshakeTimeout(Duration limit) {
    return with(copy -> copy.handshakeNanos = Nanos.positive(limit, "limit"));
  }

  /**
   * How long a closing connection waits for a peer that takes no bytes. The default is 30 seconds.
   */
  public NetOptions withCloseTimeout(Duration limit) {
    return with(copy -> copy.closeNanos = Nanos.positive(limit, "limit"));
  }

  /** Fails a connection on which no byte has moved for this long. The default is no limit. */
  public NetOptions withIdleTimeout(Duration limit) {
    return with(copy -> copy.idleNanos = Nanos.positive(limit, "limit"));
  }

  /** The most bytes that {@code readLine} and {@code readUntil} return. The default is 64 KiB. */
  public NetOptions withLineLimit(int bytes) {
    return with(copy -> copy.lineLimit = Require.atLeast(1, bytes, "bytes"));
  }

  /**
   * Makes {@code readLine} return a last line that has no line feed, in place of throwing. Such a
   * line cannot be told from one that a dying peer has torn.
   */
  public NetOptions withUnterminatedLastLine() {
    return with(copy -> copy.unterminatedLastLine = true);
  }

  /**
   * The most bytes that {@code readExactly} may be asked for, so that a wrong length from a peer
   * cannot fill the heap. The default is 64 MiB.
   */
  public NetOptions withReadLimit(int bytes) {
    return with(copy -> copy.readLimit = Require.atLeast(1, bytes, "bytes"));
  }

  /** The unsent bytes above which writing pauses. The default is 64 KiB. */
  public NetOptions withHighWaterMark(int bytes) {
    return with(copy -> copy.highWaterMark = Require.atLeast(0, bytes, "bytes"));
  }

  /**
   * How far past the high-water mark a {@link Protocol} may be that ignores the pause. A write that
   * finds more unsent bytes fails the connection. The default is 64 MiB.
   */
  public NetOptions withUnsentLimit(int bytes) {
    return with(copy -> copy.unsentLimit = Require.atLeast(0, bytes, "bytes"));
  }

  /**
   * Sets who resolves host names. It is asked even for an IP address in text form. The default is
   * {@link InetAddress#getAllByName}, which such an address does not wait for.
   */
  public NetOptions withResolver(Resolver resolver) {
    return with(copy -> copy.resolver = Require.given(resolver, "resolver"));
  }

  /**
   * The head start of each of a host's addresses over the next; zero tries all at once. The default
   * is 250 ms.
   */
  public NetOptions withAttemptDelay(Duration delay) {
    return with(copy -> copy.attemptDelayNanos = Nanos.notNegative(delay, "delay"));
  }

  private NetOptions with(Consumer<Values> change) {
    Values copy = values.copy();
    change.accept(copy);
    return new NetOptions(copy);
  }

  static final class Values implements Cloneable {
    @Nullable Tls tls;
    @Nullable InetSocketAddress localAddress;
    Map<SocketOption<?>, Object> socketOptions =
        Map.of(StandardSocketOptions.TCP_NODELAY, true, StandardSocketOptions.SO_KEEPALIVE, true);
    int backlog = 4096;
    int maxConnections = ConnectionLimit.NONE;
    long connectNanos = 30 * Nanos.SECOND;
    long handshakeNanos = 30 * Nanos.SECOND;
    long closeNanos = 30 * Nanos.SECOND;
    long idleNanos = Nanos.NEVER;
    long attemptDelayNanos = 250 * Nanos.MILLI;
    int lineLimit = 64 << 10;
    int readLimit = Source.READ_LIMIT;
    boolean unterminatedLastLine;
    int highWaterMark = 64 << 10;
    int unsentLimit = 64 << 20;
    Resolver resolver = SYSTEM_RESOLVER;

    Values copy() {
      try {
        Values copy = (Values) clone();
        copy.socketOptions = new LinkedHashMap<>(socketOptions);
        return copy;
      } catch (CloneNotSupportedException impossible) {
        throw new AssertionError(impossible);
      }
    }
  }
}

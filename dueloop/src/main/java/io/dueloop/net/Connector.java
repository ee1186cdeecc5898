package io.dueloop.net;

import static java.time.Duration.ofNanos;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.World;
import io.dueloop.internal.socket.Handles;
import io.dueloop.internal.socket.Ports;
import io.dueloop.internal.socket.SocketFile;
import io.dueloop.internal.socket.Sockets;
import io.dueloop.internal.thread.Offload;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call of connect, or of adopt, which has only the last step left. It resolves the name off the
 * loop, and then races the addresses as RFC 8305 says: families take turns, and each attempt gets a
 * head start, which its failure cuts short.
 *
 * <p>The kernel does not queue a connect to a Unix-domain socket whose backlog is full, and has no
 * event for when there is room. So that attempt is repeated, after a pause that doubles.
 */
final class Connector {

  private static final long LONGEST_PAUSE_NANOS = 100 * Nanos.MILLI;

  private record Attempt(SocketAddress address, Handle handle) {}

  private final EventLoop loop;
  private final SocketAddress target;
  private final NetOptions options;
  private final Function<SocketTransport, Protocol> protocol;
  private final Promise<Transport> result;
  private final Deque<SocketAddress> untried = new ArrayDeque<>();
  private final Map<SocketChannel, Attempt> attempts = new LinkedHashMap<>();
  private final List<IOException> failures = new ArrayList<>();
  private @Nullable Handle limit;

  /** The end of a head start, or of the pause after a full backlog. */
  private @Nullable Handle nextTry;

  private long pauseNanos = Nanos.MILLI;
  private @Nullable Offload<List<InetAddress>> resolving;
  private @Nullable SocketTransport transport;
  private boolean failed;

  Connector(
      EventLoop loop,
      SocketAddress target,
      NetOptions options,
      Function<SocketTransport, Protocol> protocol) {
    Engine.of(loop).checkMaySchedule("connect");
    this.loop = loop;
    this.target = Require.given(target, "address");
    this.options = Require.given(options, "options");
    this.protocol = protocol;
    this.result = new Promise<>(loop);
  }

  Awaitable<Transport> start() {
    if (options.values.tls != null) {
      options.values.tls.checkSide(true);
    }
    if (options.values.localAddress != null && target instanceof UnixDomainSocketAddress) {
      throw new IllegalArgumentException(
          "The Unix-domain socket "
              + target
              + " cannot be reached from "
              + options.values.localAddress
              + ". Pass options without a local address.");
    }
    limit = loop.callLater(ofNanos(options.values.connectNanos), this::limitReached);
    releaseIfCancelled();
    if (target instanceof InetSocketAddress inet && inet.isUnresolved()) {
      resolve(inet.getHostString(), inet.getPort());
    } else {
      untried.add(target);
      tryNext();
    }
    return result;
  }

  /** In place of {@link #start}, for a channel that is connected to the target already. */
  Awaitable<Transport> adopt(SocketChannel channel) throws IOException {
    Sockets.stopLingering(channel);
    Sockets.prepare(
        channel,
        options.values.socketOptions,
        () -> transport = new SocketTransport(loop, channel, target, options, protocol));
    releaseIfCancelled();
    open(requireNonNull(transport));
    return result;
  }

  private void releaseIfCancelled() {
    Runnable closeHook = this::loopClosed;
    Engine.of(loop).addCloseHook(closeHook);
    InternalCallback whenDone =
        () -> {
          Engine.of(loop).removeCloseHook(closeHook);
          if (result.isCancelled()) {
            release();
          }
        };
    result.onDone(whenDone);
  }

  private void resolve(String host, int port) {
    boolean isDefault = options.values.resolver == NetOptions.SYSTEM_RESOLVER;
    World world = Engine.of(loop).world;
    Resolver resolver = isDefault && world != null ? world::resolve : options.values.resolver;
    InetAddress literal = isDefault ? Sockets.parseLiteral(host) : null;
    if (literal != null) {
      race(List.of(literal), port);
      return;
    }
    Executor context = Engine.of(loop).propagation.capture();
    resolving =
        new Offload<>(
            Engine.of(loop),
            () -> List.copyOf(Require.given(resolver.resolve(host), "resolver's list")),
            addresses -> context.execute(() -> race(addresses, port)),
            this::fail);
    resolving.startOrFail(Workers.RESOLVING);
  }

  private void race(List<InetAddress> addresses, int port) {
    if (addresses.isEmpty()) {
      fail(new UnknownHostException("The resolver has no address for " + target + "."));
      return;
    }
    interleave(addresses).forEach(address -> untried.add(new InetSocketAddress(address, port)));
    tryNext();
  }

  static List<InetAddress> interleave(List<InetAddress> addresses) {
    Deque<InetAddress> preferred = new ArrayDeque<>();
    Deque<InetAddress> other = new ArrayDeque<>();
    addresses.forEach(
        address ->
            (address.getClass() == addresses.get(0).getClass() ? preferred : other).add(address));
    List<InetAddress> order = new ArrayList<>();
    while (order.size() < addresses.size()) {
      Stream.of(preferred, other)
          .filter(family -> !family.isEmpty())
          .forEach(family -> order.add(family.remove()));
    }
    return order;
  }

  private void tryNext() {
    Handles.cancelAll(nextTry);
    while (!result.isDone() && !loop.isClosed() && !untried.isEmpty()) {
      SocketAddress address = untried.remove();
      try {
        if (!attempt(address)) {
          untried.add(address);
          nextTry = loop.callLater(ofNanos(pauseNanos), this::tryNext);
          pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
          return;
        }
        if (hasFixedPort()) {
          return;
        }
        if (options.values.attemptDelayNanos > 0 && !untried.isEmpty()) {
          nextTry = loop.callLater(ofNanos(options.values.attemptDelayNanos), this::tryNext);
          return;
        }
      } catch (IOException | RuntimeException e) {
        noteFailure(address, e); // The second kind is such as IPv6 on a JVM that has none.
      } catch (Error e) {
        fail(e);
      }
    }
    if (attempts.isEmpty() && !failures.isEmpty()) {
      IOException error = new ConnectException("Cannot connect to " + target + ": " + outcomes());
      failures.forEach(error::addSuppressed);
      fail(error);
    }
  }

  private boolean hasFixedPort() {
    return options.values.localAddress != null && options.values.localAddress.getPort() != 0;
  }

  /** A fixed port must be free for the next attempt. */
  private void discard(SocketChannel channel) {
    if (hasFixedPort()) {
      Ports.of(loop).close(channel);
    } else {
      Sockets.close(channel);
    }
  }

  /** Returns false, with nothing open, if it has to be repeated for a full backlog. */
  private boolean attempt(SocketAddress address) throws IOException {
    SocketChannel channel =
        address instanceof UnixDomainSocketAddress
            ? Engine.of(loop).provider().openSocketChannel(StandardProtocolFamily.UNIX)
            : Engine.of(loop).provider().openSocketChannel();
    Runnable finish = () -> finish(channel);
    try {
      Sockets.prepare(
          channel,
          options.values.socketOptions,
          () -> {
            SocketAddress from = options.values.localAddress;
            if (from != null) {
              Ports.of(loop).bind(from, () -> channel.bind(from));
            }
            Handle handle =
                channel.connect(address) ? loop.callSoon(finish) : loop.addWriter(channel, finish);
            attempts.put(channel, new Attempt(address, handle));
          });
      return true;
    } catch (IOException e) {
      if (address instanceof UnixDomainSocketAddress unix && SocketFile.isBacklogFull(unix, e)) {
        return false;
      }
      throw e;
    }
  }

  private void finish(SocketChannel channel) {
    Attempt attempt = attempts.get(channel);
    try {
      if (attempt == null || result.isDone() || !channel.finishConnect()) {
        return;
      }
      transport = new SocketTransport(loop, channel, target, options, protocol);
    } catch (IOException e) {
      requireNonNull(attempts.remove(channel)).handle.cancel();
      discard(channel);
      noteFailure(requireNonNull(attempt).address, e);
      tryNext();
      return;
    } catch (RuntimeException | Error e) {
      fail(e);
      return;
    }
    attempts.remove(channel);
    try {
      open(transport);
    } finally {
      attempt.handle.cancel(); // Only now, so that the transport takes over the registration.
    }
  }

  private void open(SocketTransport winner) {
    stopTrying();
    try {
      winner.open(
          () -> result.complete(winner),
          failure -> {
            if (!result.isDone()) {
              fail(winner.failureOrClosed());
            }
          });
    } catch (Throwable error) {
      if (result.isDone()) {
        release();
        throw error;
      }
      fail(error); // Such as from the user's TLS settings.
    }
  }

  /** A busy loop may get here before it has seen a success, so the kernel has the last word. */
  private void limitReached() {
    if (target instanceof UnixDomainSocketAddress && attempts.isEmpty()) {
      tryNext();
    }
    List.copyOf(attempts.keySet()).forEach(this::finish);
    if (transport != null || result.isDone()) {
      return;
    }
    String outcomes = outcomes();
    IOException error =
        new SocketTimeoutException(
            "Connecting to "
                + target
                + " took "
                + Nanos.text(options.values.connectNanos)
                + ", which is the limit of NetOptions.withConnectTimeout. "
                + (!outcomes.isEmpty()
                    ? outcomes
                    : target instanceof UnixDomainSocketAddress
                        ? "The listener's backlog is full."
                        : "The resolver has not answered."));
    failures.forEach(error::addSuppressed);
    fail(error);
  }

  private void noteFailure(SocketAddress address, Exception cause) {
    String reason = cause instanceof IOException ? cause.getMessage() : cause.toString();
    IOException named = new ConnectException(reason + at(address));
    named.initCause(cause);
    failures.add(named);
  }

  /** What has become of each address that was tried. */
  private String outcomes() {
    return Stream.concat(
            failures.stream().map(IOException::getMessage),
            attempts.values().stream().map(attempt -> "No answer" + at(attempt.address)))
        .collect(joining("; "));
  }

  private String at(SocketAddress address) {
    return address.equals(target) ? "" : " at " + address;
  }

  private void fail(Throwable error) {
    failed = result.fail(error) || failed;
    release();
  }

  /** Leaves nothing open, even if the connection has been made, and no failure to report. */
  void abandon() {
    result.cancel();
    if (failed) {
      result.exceptionNow();
    }
    release();
  }

  private void loopClosed() {
    if (result.cancel() || result.isCancelled()) {
      release();
    }
  }

  private void release() {
    stopTrying();
    if (transport != null) {
      transport.abort();
    }
  }

  private void stopTrying() {
    Handles.cancelAll(limit, nextTry);
    if (resolving != null) {
      resolving.abandon();
      resolving = null;
    }
    attempts.forEach(
        (channel, attempt) -> {
          attempt.handle.cancel();
          discard(channel);
        });
    attempts.clear();
  }
}

package io.dueloop.net;

import static java.time.Duration.ofNanos;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.socket.Handles;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call of connect. It resolves the name off the loop, and then races the addresses as RFC 8305
 * says: families take turns, and each attempt gets a head start, which its failure cuts short.
 */
final class Connector {
  private final EventLoop loop;
  private final SocketAddress target;
  private final NetOptions options;
  private final Protocol protocol;
  private final Promise<Transport> result;
  private final Deque<SocketAddress> untried = new ArrayDeque<>();
  private final Map<SocketChannel, Handle> attempts = new LinkedHashMap<>();
  private final List<IOException> failures = new ArrayList<>();
  private @Nullable Handle limit;
  private @Nullable Handle headStart;
  private @Nullable Offload<List<InetAddress>> resolving;
  private @Nullable SocketTransport transport;
  private boolean failed;

  Connector(EventLoop loop, SocketAddress target, NetOptions options, Protocol protocol) {
    LoopAccess.of(loop).checkMaySchedule("connect");
    this.loop = loop;
    this.target = Require.given(target, "address");
    this.options = Require.given(options, "options");
    this.protocol = Require.given(protocol, "protocol");
    this.result = new Promise<>(loop);
    if (options.values.tls != null) {
      options.values.tls.checkSide(true);
    }
  }

  Awaitable<Transport> start() {
    long nanos = options.values.connectNanos;
    limit =
        loop.callLater(
            ofNanos(nanos),
            () ->
                fail(
                    new SocketTimeoutException(
                        "Connecting to "
                            + target
                            + " took "
                            + Nanos.text(nanos)
                            + ", which is the limit of NetOptions.withConnectTimeout.")));
    Runnable closeHook = this::loopClosed;
    LoopAccess.of(loop).addCloseHook(closeHook);
    result.onDone(
        () -> {
          LoopAccess.of(loop).removeCloseHook(closeHook);
          if (result.isCancelled()) {
            release();
          }
        });
    if (target instanceof InetSocketAddress inet && inet.isUnresolved()) {
      resolving =
          new Offload<>(
              LoopAccess.of(loop),
              () -> List.copyOf(options.values.resolver.resolve(inet.getHostString())),
              addresses -> race(addresses, inet.getPort()),
              this::fail);
      resolving.startOrFail(Workers.RESOLVING);
    } else {
      untried.add(target);
      tryNext();
    }
    return result;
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
    Handles.cancelAll(headStart);
    while (!result.isDone() && !loop.isClosed() && !untried.isEmpty()) {
      SocketAddress address = untried.remove();
      try {
        attempt(address);
        if (options.values.attemptDelayNanos > 0 && !untried.isEmpty()) {
          headStart = loop.callLater(ofNanos(options.values.attemptDelayNanos), this::tryNext);
          return;
        }
      } catch (IOException e) {
        failures.add(e);
      } catch (RuntimeException e) {
        failures.add(new IOException(e.toString(), e)); // Such as IPv6 on a JVM that has none.
      }
    }
    if (attempts.isEmpty() && !failures.isEmpty()) {
      IOException error =
          new ConnectException("Cannot connect to " + target + ": " + failures.get(0).getMessage());
      failures.forEach(error::addSuppressed);
      fail(error);
    }
  }

  private void attempt(SocketAddress address) throws IOException {
    SocketChannel channel =
        address instanceof UnixDomainSocketAddress
            ? SocketChannel.open(StandardProtocolFamily.UNIX)
            : SocketChannel.open();
    Sockets.prepare(
        channel,
        options.values.socketOptions,
        () -> {
          Runnable finish = () -> finish(channel);
          attempts.put(
              channel,
              channel.connect(address) ? loop.callSoon(finish) : loop.addWriter(channel, finish));
        });
  }

  private void finish(SocketChannel channel) {
    try {
      if (!result.isDone() && channel.finishConnect()) {
        transport = new SocketTransport(loop, channel, target, options, protocol);
        Handles.cancelAll(attempts.remove(channel));
        open(transport);
      }
    } catch (IOException e) {
      Handles.cancelAll(attempts.remove(channel));
      Sockets.close(channel);
      failures.add(e);
      tryNext();
    }
  }

  private void open(SocketTransport winner) {
    stopTrying();
    try {
      winner.open(() -> result.complete(winner), failure -> fail(winner.failureOrClosed()));
    } catch (RuntimeException badTlsSettings) {
      fail(badTlsSettings);
    }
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
    Handles.cancelAll(limit, headStart);
    if (resolving != null) {
      resolving.abandon();
    }
    attempts.forEach(
        (channel, handle) -> {
          handle.cancel();
          Sockets.close(channel);
        });
    attempts.clear();
  }
}

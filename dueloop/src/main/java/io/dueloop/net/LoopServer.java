package io.dueloop.net;

import static java.time.Duration.ofNanos;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.Host;
import io.dueloop.internal.Nanos;
import io.dueloop.task.Awaitable;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A server on the loop that accepts its connections. */
final class LoopServer implements Server {
  private final EventLoop loop;
  private final Host host;
  private final Accepted sessions;
  private final Acceptor acceptor;
  private final Promise<@Nullable Void> stopping;
  private final Runnable closeHook = this::close;

  LoopServer(EventLoop loop, SocketAddress at, NetOptions options, Accepted sessions)
      throws IOException {
    this.loop = loop;
    host = Host.of(loop);
    stopping = new Promise<>(loop);
    this.sessions = sessions;
    try {
      acceptor = new Acceptor(loop, at, options, sessions::add);
    } catch (IOException | RuntimeException e) {
      sessions.complete();
      throw e;
    }
    sessions
        .emptied()
        .onDone(
            () -> {
              host.removeCloseHook(closeHook);
              stopAccepting(); // A group may have closed under its server.
            });
    host.addCloseHook(closeHook);
  }

  @Override
  public SocketAddress address() {
    return acceptor.address();
  }

  @Override
  public int port() {
    if (address() instanceof InetSocketAddress inet) {
      return inet.getPort();
    }
    throw new IllegalStateException(
        "The Unix-domain socket " + address() + " has no port. Use address().");
  }

  @Override
  public void serveForever() {
    Awaits.checkTask(host, "serveForever");
    try {
      Awaits.quietly(closed());
    } catch (CancelledError cancelled) {
      close();
      if (!host.isGraceOver()) {
        Awaits.quietly(closed());
      }
      throw cancelled;
    }
  }

  @Override
  public void serveForever(Duration grace) {
    Awaits.checkTask(host, "serveForever");
    Nanos.notNegative(grace, "grace");
    try {
      Awaits.quietly(closed());
    } catch (CancelledError cancelled) {
      if (host.isGraceOver()) {
        close();
      } else {
        shutdown(grace);
      }
      throw cancelled;
    }
  }

  @Override
  public void stopAccepting() {
    host.check("stopAccepting");
    acceptor.close();
    stopping.complete(null);
    sessions.complete();
  }

  @Override
  public void shutdown(Duration grace) {
    Awaits.checkTask(host, "shutdown");
    Handle limit = loop.callLater(ofNanos(Nanos.notNegative(grace, "grace")), this::close);
    stopAccepting();
    closed().onDone(limit::cancel);
    serveForever();
  }

  @Override
  public void close() {
    host.check("close");
    stopAccepting();
    sessions.cancel();
  }

  @Override
  public Awaitable<@Nullable Void> stopping() {
    return stopping.shield();
  }

  @Override
  public Awaitable<@Nullable Void> closed() {
    return sessions.emptied();
  }
}

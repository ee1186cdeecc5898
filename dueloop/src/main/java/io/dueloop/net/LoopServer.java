package io.dueloop.net;

import static java.time.Duration.ofNanos;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.socket.Acceptor;
import io.dueloop.internal.socket.ListeningSocket;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Body;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A server on the loop that accepts its connections.
 *
 * <p>A task that is cancelled while it waits for the server goes on to wait for the handlers. But a
 * handler may in turn be waiting for that task, and have passed on to it the cancellation that it
 * got from {@link #close}. So a cancellation that is requested after closing waits for nothing.
 */
final class LoopServer implements Server {
  private final EventLoop loop;
  private final Engine engine;
  private final ServerConnections connections;
  private final Acceptor acceptor;
  private final Promise<@Nullable Void> stopping;
  private final Runnable closeHook = this::close;
  private final Set<Waiter> waiters = new HashSet<>();
  private boolean handlersCancelled;
  private boolean draining;

  LoopServer(EventLoop loop, SocketAddress at, NetOptions options, ServerConnections connections)
      throws IOException {
    this(
        loop,
        () -> ListeningSocket.bind(loop, at, options.values.backlog, options.values.socketOptions),
        connections);
  }

  LoopServer(
      EventLoop loop, ServerSocketChannel bound, NetOptions options, ServerConnections connections)
      throws IOException {
    this(loop, () -> ListeningSocket.adopt(loop, bound, options.values.socketOptions), connections);
  }

  private LoopServer(
      EventLoop loop, Body<ListeningSocket, IOException> socket, ServerConnections connections)
      throws IOException {
    this.loop = loop;
    engine = Engine.of(loop);
    stopping = new Promise<>(loop);
    this.connections = connections;
    try {
      acceptor = new Acceptor(loop, socket.call(), connections.limit(), connections::add);
    } catch (Throwable e) {
      connections.complete();
      throw e;
    }
    connections
        .emptied()
        .onDone(
            () -> {
              engine.removeCloseHook(closeHook);
              stopNow(); // A group may have closed under its server.
            });
    engine.addCloseHook(closeHook);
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
    Awaits.checkTask(engine, "serveForever");
    awaitClosed(
        () -> {
          close();
          if (!connections.isCallerAHandler()) {
            Awaits.awaitUnchecked(closed());
          }
        });
  }

  @Override
  public void serveForever(Duration grace) {
    Awaits.checkTask(engine, "serveForever");
    Nanos.notNegative(grace, "grace");
    awaitClosed(() -> shutdown(grace));
  }

  private void awaitClosed(Runnable ifCancelled) {
    Waiter waiter = new Waiter();
    waiters.add(waiter);
    try {
      Awaits.awaitUnchecked(closed());
    } catch (CancelledError cancelled) {
      if (engine.isGraceOver()) {
        close();
      } else if (!handlersCancelled || waiter.cancelledBeforeClose) {
        ifCancelled.run();
      }
      throw cancelled;
    } finally {
      waiters.remove(waiter);
    }
  }

  @Override
  public void stopAccepting() {
    engine.check("stopAccepting");
    if (!acceptor.isFinishing()) {
      stopNow();
    }
  }

  private void stopNow() {
    acceptor.close();
    stopping.complete(null);
    connections.complete();
  }

  @Override
  public void shutdown(Duration grace) {
    Awaits.checkTask(engine, "shutdown");
    Handle limit = loop.callLater(ofNanos(Nanos.notNegative(grace, "grace")), this::close);
    if (!engine.isClosing()) {
      acceptor.finish(connections::complete);
    }
    stopping.complete(null);
    stopAccepting();
    setDraining(!handlersCancelled);
    closed()
        .onDone(
            () -> {
              limit.cancel();
              setDraining(false);
            });
    if (!connections.isCallerAHandler()) {
      serveForever();
    }
  }

  private void setDraining(boolean wanted) {
    if (wanted && !draining) {
      engine.drains.begin();
    } else if (draining && !wanted) {
      engine.drains.end();
    }
    draining = wanted;
  }

  @Override
  public void close() {
    engine.check("close");
    stopNow();
    setDraining(false);
    if (!handlersCancelled) {
      handlersCancelled = true;
      waiters.forEach(Waiter::serverCloses);
      connections.cancel();
    }
  }

  @Override
  public Awaitable<@Nullable Void> stopping() {
    try {
      return stopping.shield();
    } catch (IllegalStateException notTheOwner) {
      throw new IllegalStateException(
          "stopping was called outside "
              + loop
              + ", which owns this server. From another loop, wait with"
              + " Async.await(Async.submit(loop, () -> server.stopping().await())).",
          notTheOwner);
    }
  }

  @Override
  public Awaitable<@Nullable Void> closed() {
    return connections.emptied();
  }

  /** A task that waits for the server to close. */
  private static final class Waiter {
    private final Task<?> task = Task.current();
    private final int requestsOnEntry = task.cancelling();
    private boolean cancelledBeforeClose;

    void serverCloses() {
      cancelledBeforeClose = task.cancelling() > requestsOnEntry;
    }
  }
}

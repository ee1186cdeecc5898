package io.dueloop.net;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.socket.ConnectionLimit;
import io.dueloop.internal.socket.Ending;
import io.dueloop.internal.socket.Sockets;
import io.dueloop.internal.stream.ConnectionControl.Draining;
import io.dueloop.internal.util.Fatal;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Require;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The connections that one server has on one loop. */
final class LoopConnections implements ServerConnections {
  /** Makes the protocol of each connection. */
  interface Protocols {
    Protocol create(Accepted accepted, SocketTransport transport);

    /** Whether the server's handler is {@link Draining}. */
    default boolean drains() {
      return false;
    }
  }

  /** Runs a handler in a task for each connection. */
  record Serving(ConnectionHandler handler) implements Protocols {
    @Override
    public Protocol create(Accepted accepted, SocketTransport transport) {
      return new StreamProtocol(
          transport, stream -> accepted.serve(new StreamConnection(stream), handler));
    }

    @Override
    public boolean drains() {
      return handler instanceof Draining;
    }
  }

  private final EventLoop loop;
  private final NetOptions options;
  private final ConnectionLimit limit;
  private final Protocols protocols;

  /** Synchronized, since a group's server looks at it while this loop is stopped. */
  private final Set<Accepted> open = Collections.synchronizedSet(new LinkedHashSet<>());

  private final Set<Task<?>> handlers = new HashSet<>();
  private final Promise<@Nullable Void> emptied;
  private final Promise<@Nullable Void> stopping;

  /** That of the call of listen, which may have been on a loop that carries none. */
  private final Executor context;

  private boolean complete;
  private boolean cancelled;

  /** All the connections of a server. */
  LoopConnections(EventLoop loop, NetOptions options, Protocols protocols) {
    this(
        loop,
        options,
        new ConnectionLimit(loop, Require.given(options, "options").values.maxConnections),
        protocols);
  }

  /** A part of them, which shares the limit with the others. Any thread may create it. */
  LoopConnections(EventLoop loop, NetOptions options, ConnectionLimit limit, Protocols protocols) {
    this.limit = limit;
    this.loop = loop;
    this.options = options;
    this.protocols = protocols;
    this.context = Engine.of(loop).propagation.capture();
    this.emptied = new Promise<>(loop);
    this.stopping = new Promise<>(loop);
    if (options.values.tls != null) {
      options.values.tls.checkSide(false);
    }
  }

  @Override
  public ConnectionLimit limit() {
    return limit;
  }

  @Override
  public void add(SocketChannel channel) {
    if (complete || loop.isClosed()) {
      Sockets.close(channel);
      limit.release();
      return;
    }
    Accepted accepted = new Accepted(channel);
    try {
      open.add(accepted);
      context.execute(accepted::setUp);
    } catch (Throwable e) {
      if (accepted.transport == null) {
        Sockets.close(channel);
      } else {
        accepted.transport.abort();
      }
      accepted.transportClosed(null);
      Fatal.rethrowIfFatal(e);
      Engine.of(loop).report("Could not set up an accepted connection", e, null);
    }
  }

  @Override
  public void complete() {
    complete = true;
    if (protocols.drains() && stopping.complete(null)) {
      List.copyOf(open).forEach(Accepted::drain);
    }
    if (open.isEmpty()) {
      emptied.complete(null);
    }
  }

  @Override
  public void cancel() {
    if (!cancelled) {
      cancelled = true;
      List<Task<?>> running = new ArrayList<>();
      for (Accepted accepted : List.copyOf(open)) {
        if (accepted.taskGone) {
          accepted.cancel();
        } else if (!requireNonNull(accepted.task).isDone()) {
          running.add(accepted.task);
        }
      }
      // One pass, even if they await each other. A cancelled gather counts no failure as seen.
      Awaitable.allSettled(running).cancel();
    }
  }

  @Override
  public boolean isCallerAHandler() {
    return requireNonNull(Engine.of(loop).taskLifecycle()).isCallerWithin(handlers);
  }

  /** Any thread may ask. */
  boolean isEmpty() {
    return open.isEmpty();
  }

  /** From any thread: lets the peers go, for a loop that is not running to do so. */
  void closeSockets() {
    List.copyOf(open).forEach(accepted -> Sockets.close(accepted.channel));
  }

  /** From any thread, for a loop that has closed and may have given up on some handlers. */
  void releasePlaces() {
    List.copyOf(open).forEach(Accepted::releasePlace);
  }

  @Override
  public Awaitable<@Nullable Void> emptied() {
    return emptied.shield();
  }

  /** A connection, and its task if it has one. It lasts until both have ended. */
  final class Accepted {
    private final SocketChannel channel;
    private @Nullable SocketTransport transport;
    private @Nullable Task<?> task;
    private boolean taskGone = true;
    private boolean holdsPlace = true;

    private Accepted(SocketChannel channel) {
      this.channel = channel;
    }

    private void setUp() {
      try {
        Sockets.prepareAccepted(channel, options.values.socketOptions, this::open);
      } catch (IOException goneAlready) {
        transportClosed(goneAlready);
      }
    }

    private void open() throws IOException {
      transport =
          new SocketTransport(loop, channel, null, options, made -> protocols.create(this, made));
      transport.open(() -> !cancelled, this::transportClosed);
      if (cancelled) {
        cancel(); // The user's code has just closed the server.
      }
    }

    void serve(StreamConnection connection, ConnectionHandler handler) {
      Task<?> spawned =
          Async.spawn(
              loop, "connection " + connection.remoteAddress(), () -> handle(connection, handler));
      task = spawned;
      taskGone = false;
      handlers.add(spawned);
      InternalCallback whenEnded =
          () -> {
            handlers.remove(spawned);
            taskGone = true;
            connection.handlerEnded(false); // It may have been cancelled before it began.
            leaveIfOver();
          };
      spawned.onDone(whenEnded);
    }

    private void handle(StreamConnection connection, ConnectionHandler handler) {
      boolean returned = false;
      connection.handlerBegins();
      try {
        if (handler instanceof Draining) {
          @SuppressWarnings("unchecked") // It is a handler of connections.
          Draining<Connection> draining = (Draining<Connection>) handler;
          draining.serve(connection, stopping);
        } else {
          handler.handle(connection);
        }
        returned = true;
      } catch (CancelledError | OutOfMemoryError passes) {
        throw passes;
      } catch (Throwable error) {
        if (connection.stream.caused(error)) {
          noteTrouble(error);
        } else {
          Engine.of(loop).report("Uncaught exception in the handler of " + connection, error, null);
        }
      } finally {
        connection.handlerEnded(returned);
      }
    }

    /** Any peer can bring this about at will, so it is no failure of the server. */
    private void noteTrouble(Throwable error) {
      if (loop.isDebug()) {
        Log.info("An accepted connection ended with " + Log.quote(error.toString()));
      }
    }

    private void cancel() {
      if (!taskGone) {
        requireNonNull(task).cancel();
        return;
      }
      if (transport != null) {
        transport.close(Ending.UNCONFIRMED);
      }
      leaveIfOver();
    }

    private void drain() {
      if (task == null && transport != null) {
        transport.abort();
      }
      leaveIfOver();
    }

    private void transportClosed(@Nullable IOException failure) {
      if (failure != null && task == null) {
        noteTrouble(failure);
      }
      transport = null;
      leaveIfOver();
    }

    /**
     * A closed or draining server waits for no peer, so its sockets finish closing by themselves.
     */
    private void leaveIfOver() {
      if ((transport == null || ((cancelled || stopping.isDone()) && !transport.hasEnded()))
          && taskGone
          && open.remove(this)) {
        releasePlace();
        if (complete) {
          complete();
        }
      }
    }

    private synchronized void releasePlace() {
      if (holdsPlace) {
        holdsPlace = false;
        limit.release();
      }
    }
  }
}

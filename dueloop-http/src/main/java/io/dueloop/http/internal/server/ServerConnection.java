package io.dueloop.http.internal.server;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.http.Handler;
import io.dueloop.http.HttpException;
import io.dueloop.http.internal.message.RequestMessage;
import io.dueloop.http.internal.message.Settings;
import io.dueloop.http.internal.wire.Wire;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.HeldBack;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.internal.util.Nanos;
import io.dueloop.net.Connection;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Body;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one connection, one after the other.
 *
 * <p>The connection's own task runs none of the user's code. It waits for the first request, and
 * spawns a <em>worker</em> to answer it. If the handler has left no trace in that task, the worker
 * goes on to the next request, which then costs no new thread. Otherwise it ends, and its {@link
 * Successor} takes over. Either way, the answers to pipelined requests go out in one write.
 */
final class ServerConnection implements RequestMessage.Sender {
  /** In place of a deadline for idling, if that time has not begun to run. */
  private static final long NOT_IDLE_YET = -1;

  /**
   * After so many workers, the connection's own task spawns the next. Each inherits from the one
   * before, and the value of an {@code InheritableThreadLocal} may grow with each generation.
   */
  private static final int LONGEST_LINE = 64;

  final Engine engine = Engine.of(EventLoop.current());
  final Wire wire;
  final RequestReader reader;
  final Settings settings;
  final Handler handler;
  final Awaitable<?> stopping;

  private final Connection connection;
  private final Task<?> owner = Task.current();
  private final Executor ownersContext = engine.propagation.capture();
  private final ReadDeadline deadline;
  private final String workerName;
  private Task<?> worker = owner;
  private int workersReplaced;
  private boolean unused = true;

  /** Whether it waits for a request of which nothing has come. */
  private boolean idle;

  /** Whether a handler or its response is under way, and the client's leaving may cancel it. */
  boolean cancellable;

  ServerConnection(
      Connection connection, Settings settings, Handler handler, Awaitable<?> stopping) {
    this.connection = connection;
    this.settings = settings;
    this.handler = handler;
    this.stopping = stopping;
    wire = new Wire(connection, settings.stallTimeout);
    reader = new RequestReader(wire, settings);
    deadline = new ReadDeadline(wire);
    workerName = "request on " + owner.name();
  }

  void serve() throws Exception {
    Handle onStop = stopping.onDone(this::stopIdling);
    if (settings.cancelsOnDisconnect) {
      connection.inputEnded().onDone(this::cancelIfLeft);
    }
    try {
      do {
        runLineOfWorkers();
      } while (workersReplaced == LONGEST_LINE);
      flush();
    } finally {
      onStop.cancel();
      deadline.close();
    }
  }

  private void runLineOfWorkers() throws IOException {
    workersReplaced = 0;
    RequestHead first = nextRequest(owner, NOT_IDLE_YET);
    if (first != null) {
      // In a group, so that the server counts a worker as a handler, which may shut it down.
      TaskGroup.run(workers -> worker = workers.spawn(workerName, () -> work(workers, first)));
    }
  }

  /** A server that stops waits for this task, and not for the socket. */
  private void flush() {
    try {
      if (!isClosing()) {
        wire.flush();
      }
    } catch (IOException over) {
      // The client has left, or a WebSocket or a failed response has closed the connection.
    }
  }

  /** On a worker that is as good as new. A null request ends the connection. */
  private void work(TaskGroup workers, @Nullable RequestHead first) throws IOException {
    if (first == null) {
      return;
    }
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    Successor successor = new Successor(workers);
    try {
      for (RequestHead head = first; head != null; head = nextRequest(worker, NOT_IDLE_YET)) {
        if (!new Exchange(this, head).run()) {
          return;
        }
        if (!requireNonNull(engine.taskLifecycle()).isCallerAsNew()
            || Thread.currentThread().getContextClassLoader() != loader) {
          if (++workersReplaced < LONGEST_LINE) {
            successor.takeOver();
          }
          return;
        }
      }
    } finally {
      if (worker != successor.task) {
        successor.task.cancel();
      }
    }
  }

  /**
   * The next worker. Each spawns it before running a handler, so that it inherits nothing from
   * that. Its thread starts only when there is input for it.
   */
  private final class Successor implements Body<Boolean, Exception>, HeldBack<Awaitable<Boolean>> {
    private final Promise<Boolean> wanted = new Promise<>(engine.loop);
    private final TaskGroup workers;
    private long idleUntil = NOT_IDLE_YET;
    private Callable<Boolean> turn = this::takeTurn;
    final Task<?> task;

    Successor(TaskGroup workers) {
      this.workers = workers;
      task = workers.spawn(workerName, this);
    }

    @Override
    public Awaitable<Boolean> until() {
      return wanted;
    }

    /** If no input comes in time, the task is cancelled, which ends the connection. */
    void takeOver() {
      if (wire.input().isReadable() || reader.isInBody()) {
        wire.control.expectMoreOutput();
        wanted.complete(true);
      } else {
        wire.trim();
        idleUntil = after(settings.idleTimeout);
        idle = true;
        deadline.watch(task, unlessStopping(idleUntil));
        wire.control.whenReadable(wanted);
      }
      worker = task;
    }

    /**
     * Captures anew from the connection's context. One that came from the previous worker could
     * nest deeper with each request, and one that all shared could be changed by a handler.
     */
    @Override
    public Boolean call() throws Exception {
      ownersContext.execute(() -> turn = engine.propagation.aroundCall(turn));
      return turn.call();
    }

    private boolean takeTurn() throws IOException {
      boolean wasIdle = idle;
      idle = false;
      deadline.unwatch();
      // The input that has woken it came in time, so this read has no deadline. Nor does it wait.
      if (!wasIdle || wire.fill()) {
        work(workers, nextRequest(task, idleUntil));
      }
      return true;
    }
  }

  /** Returns null if the connection has no further request to handle. */
  private @Nullable RequestHead nextRequest(Task<?> caller, long idleUntil) throws IOException {
    RequestHead head = null;
    try {
      if (skipBody(caller)) {
        head = readHead(caller, idleUntil);
      }
    } catch (HttpException refusal) {
      new Exchange(this, null).refuse(refusal);
    }
    unused = false;
    return head;
  }

  /** Drops what the handler has not read of its request, and returns whether that went well. */
  private boolean skipBody(Task<?> caller) throws IOException {
    if (!reader.isInBody()) {
      return true;
    }
    ByteQueue dropped = new ByteQueue();
    long until = after(settings.stallTimeout);
    try {
      for (long total = 0; reader.pollBody(dropped); dropped.clear()) {
        total += dropped.size();
        if (total > RequestBody.MOST_SKIPPED || !fill(caller, until, true)) {
          return false;
        }
      }
      return true;
    } catch (HttpException | TimeoutException answeredAlready) {
      return false;
    }
  }

  private @Nullable RequestHead readHead(Task<?> caller, long idleUntil) throws IOException {
    RequestHead head = reader.pollRequest();
    if (head != null) {
      return head;
    }
    wire.trim();
    boolean headTimed = unused || reader.isInHead();
    long until =
        headTimed
            ? after(settings.headerTimeout)
            : idleUntil == NOT_IDLE_YET ? after(settings.idleTimeout) : idleUntil;
    try {
      while (fill(caller, until, !reader.isInHead())) {
        if ((head = reader.pollRequest()) != null) {
          return head;
        }
        if (!headTimed && reader.isInHead()) {
          headTimed = true;
          until = after(settings.headerTimeout);
        }
      }
    } catch (TimeoutException late) {
      if (reader.isInHead()) {
        throw new HttpException(408, "The request's headers took too long.");
      }
    }
    if (reader.isInHead()) {
      throw new HttpException(400, "The request ended in the middle of its headers.");
    }
    return null;
  }

  private boolean fill(Task<?> caller, long until, boolean isIdle)
      throws IOException, TimeoutException {
    idle = isIdle;
    try {
      return deadline.fill(caller, isIdle ? unlessStopping(until) : until);
    } finally {
      idle = false;
    }
  }

  /** A server that stops closes its idle connections at once. */
  private long unlessStopping(long idleUntil) {
    return stopping.isDone() ? engine.loop.time() : idleUntil;
  }

  private long after(Duration limit) {
    return Nanos.plus(engine.loop.time(), Nanos.of(limit));
  }

  private void stopIdling() {
    if (idle) {
      deadline.moveTo(engine.loop.time());
    }
  }

  /** Cancels the present handler if the options ask for that, and its client has left. */
  void cancelIfLeft() {
    if (cancellable && hasLeftForGood()) {
      cancellable = false;
      worker.cancel();
    }
  }

  /** Whether the client has left, and the options make that the end of its requests. */
  boolean hasLeftForGood() {
    return settings.cancelsOnDisconnect && connection.isInputEnded();
  }

  /** Whether the server or its loop has cancelled this connection. */
  boolean isClosing() {
    return owner.cancelling() > 0;
  }

  @Override
  public SocketAddress address() {
    return connection.remoteAddress();
  }

  @Override
  @SuppressWarnings("NullAway") // JDK 17 reads no annotation on a type argument from a jar.
  public Awaitable<@Nullable Void> disconnected() {
    return connection.inputEnded();
  }
}

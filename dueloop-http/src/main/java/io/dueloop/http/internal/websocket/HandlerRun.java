package io.dueloop.http.internal.websocket;

import io.dueloop.Handle;
import io.dueloop.http.WebSocketHandler;
import io.dueloop.http.internal.message.Settings;
import io.dueloop.http.internal.wire.Wire;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.CancelledError;
import io.dueloop.task.TaskGroupException;
import io.dueloop.task.Timeout;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs a server's {@link WebSocketHandler}, by the rules that its Javadoc gives. */
final class HandlerRun implements Session.Observer {
  /** Long enough that a busy sender learns of the end from {@code send}. */
  private static final Duration SENDERS_GRACE = Duration.ofSeconds(1);

  private final Wire wire;
  private final Settings settings;
  private final Session session;

  /** Cancels the handler. It is null while that does not run. */
  private @Nullable Timeout limit;

  private boolean attended;
  private boolean peerGone;
  private boolean expired;

  HandlerRun(Wire wire, Settings settings, @Nullable String subprotocol) {
    this.wire = wire;
    this.settings = settings;
    session = new Session(wire, false, settings, subprotocol, this);
  }

  /** Suspends until the socket has ended, and then throws what is to be reported. */
  void run(WebSocketHandler handler, Awaitable<?> stopping) throws Exception {
    Handle onStop = stopping.onDone(() -> session.close(Session.GOING_AWAY, ""));
    Handle onEnd = wire.connection.inputEnded().onDone(this::peerGone);
    int code = Session.INTERNAL_ERROR;
    try {
      runHandler(handler);
      code = Session.NORMAL;
    } catch (CancelledError e) {
      code = Session.GOING_AWAY;
      throw e;
    } finally {
      onStop.cancel();
      onEnd.cancel();
      close(code);
    }
  }

  private void runHandler(WebSocketHandler handler) throws Exception {
    try {
      Timeout.run(
          Timeout.NEVER,
          timeout -> {
            limit = timeout;
            try {
              handler.run(session);
            } finally {
              limit = null;
              expired = timeout.hasFired();
            }
          });
    } catch (Exception e) {
      if (!(expired && e instanceof TimeoutException) && !cameFromSocket(e)) {
        throw e;
      }
    }
  }

  private boolean cameFromSocket(Throwable error) {
    return error instanceof TaskGroupException group
        ? group.failures().stream().allMatch(this::cameFromSocket)
        : wire.control.caused(error)
            || (error.getCause() != null && wire.control.caused(error.getCause()));
  }

  private void close(int code) {
    session.close(code, "");
    session.inbox.end();
    try {
      if (code == Session.GOING_AWAY) {
        Async.uncancellable(Async::yieldNow); // The frame goes out if there is room for it.
        Async.uncancellable(Async::yieldNow);
      } else {
        session.ended.await();
      }
    } catch (CancelledError e) {
      if (code != Session.INTERNAL_ERROR) { // Or it would hide the handler's failure.
        throw e;
      }
    } finally {
      session.drop(new IOException("The WebSocket's handler has ended."));
    }
  }

  @Override
  public void peerGone() {
    if (!peerGone) {
      peerGone = true;
      renewGrace();
    }
  }

  @Override
  public void attended() {
    if (!attended) {
      attended = true;
      renewGrace();
    }
  }

  @Override
  public void received() {
    renewGrace();
  }

  private void renewGrace() {
    if (peerGone && limit != null) {
      boolean onlySends = !attended && session.inbox.isEmpty();
      limit.rescheduleAfter(
          settings.cancelsOnDisconnect
              ? Duration.ZERO
              : onlySends ? SENDERS_GRACE : settings.stallTimeout);
    }
  }
}

package io.dueloop.internal.socket;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.PendingWork.Hold;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A listening socket on a loop. If accepting keeps failing, as when descriptors run out, it pauses.
 * At its limit it stops watching the socket, and so further peers wait in the backlog.
 */
public final class Acceptor {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  /** So that a flood of connections leaves the loop time for the rest. */
  private static final int MOST_IN_AN_ITERATION = 128;

  /**
   * A network error that was pending on one connection fails one accept, and the next may follow at
   * once. The JDK does not say which error it met, so only one that persists leads to a pause.
   */
  private static final int FAILURES_BEFORE_A_PAUSE = 32;

  /** More than any backlog holds. It ends a last round of accepting that a flood keeps going. */
  private static final int MOST_LEFT_OVER = 1 << 16;

  /** The system call, for which a test can stand in. */
  interface Accept {
    @Nullable SocketChannel from(ServerSocketChannel listener) throws IOException;
  }

  private final EventLoop loop;
  private final Engine engine;
  private final ServerSocketChannel channel;
  private final ListeningSocket socket;
  private final Consumer<SocketChannel> taker;
  private final ConnectionLimit limit;
  private final Accept systemCall;

  /** What was in the backlog when {@link #finish} closed the socket, and waits for a place. */
  private final Deque<SocketChannel> leftOver = new ArrayDeque<>(0);

  private @Nullable Runnable whenFinished;
  private int failuresInARow;

  /** A full server watches no socket, but its loop is no more idle than that of any other. */
  private final Hold full;

  private boolean closed;

  /** The reader, or the timer of a pause. */
  private @Nullable Handle waiting;

  /** A descriptor to give up in a pause, since a logger's first report has files to open. */
  private @Nullable SocketChannel spare;

  public Acceptor(
      EventLoop loop, ListeningSocket socket, ConnectionLimit limit, Consumer<SocketChannel> taker)
      throws IOException {
    this(loop, socket, limit, taker, ServerSocketChannel::accept);
  }

  Acceptor(
      EventLoop loop,
      ListeningSocket socket,
      ConnectionLimit limit,
      Consumer<SocketChannel> taker,
      Accept systemCall)
      throws IOException {
    this.systemCall = systemCall;
    this.loop = loop;
    this.engine = Engine.of(loop);
    this.full = engine.pending.newHold();
    this.socket = socket;
    this.channel = socket.channel;
    this.taker = taker;
    this.limit = limit;
    limit.onRoom(this::resumeIfRoom);
    try {
      // JDK 17 needs two descriptors for its first close. Without them it can never close a socket.
      engine.provider().openSocketChannel().close();
      waiting = watch();
    } catch (Throwable refused) {
      close();
      throw refused;
    }
  }

  private Handle watch() {
    Handle reader = loop.addReader(channel, this::accept);
    try {
      spare = engine.provider().openSocketChannel();
    } catch (IOException noneLeft) {
      spare = null;
    }
    return reader;
  }

  private void stopWaiting() {
    if (spare != null) {
      Sockets.close(spare);
    }
    Handles.cancelAll(waiting);
  }

  public SocketAddress address() {
    return socket.address;
  }

  private void accept() {
    if (engine.isClosing()) {
      close();
    }
    for (int left = MOST_IN_AN_ITERATION; left > 0 && channel.isOpen(); left--) {
      try {
        SocketChannel accepted = systemCall.from(channel);
        failuresInARow = 0;
        if (accepted == null) {
          return;
        }
        limit.take();
        taker.accept(accepted);
        if (limit.isReached()) {
          full.setTaken(!closed || isFinishing());
          Handles.cancelAll(waiting);
          return;
        }
      } catch (IOException e) {
        if (++failuresInARow == FAILURES_BEFORE_A_PAUSE) {
          pause(e);
          return;
        }
      }
    }
  }

  private void resumeIfRoom() {
    if (whenFinished != null) {
      admitLeftOver();
    } else if (full.isTaken() && !limit.isReached() && channel.isOpen() && !loop.isClosed()) {
      full.close();
      waiting = loop.addReader(channel, this::accept);
    }
  }

  private void pause(IOException cause) {
    failuresInARow = 0;
    stopWaiting();
    waiting = loop.callLater(PAUSE, () -> waiting = watch());
    engine.report(
        "Accepting on "
            + address()
            + " pauses for a second. If file descriptors ran out, raise the limit (ulimit -n). It failed",
        cause,
        null);
  }

  /**
   * Closes the socket, but first accepts the peers in its backlog. Their connects have succeeded,
   * so they may have sent a request. Each is passed on as soon as the limit allows.
   *
   * @param done run after the last, unless {@link #close} comes first
   */
  public void finish(Runnable done) {
    if (closed) {
      return;
    }
    for (int failures = 0;
        failures < FAILURES_BEFORE_A_PAUSE && leftOver.size() < MOST_LEFT_OVER; ) {
      try {
        SocketChannel accepted = systemCall.from(channel);
        if (accepted == null) {
          break;
        }
        leftOver.add(accepted);
      } catch (IOException e) {
        failures++;
      }
    }
    closeSocket();
    whenFinished = done;
    admitLeftOver();
  }

  /** Whether peers of the backlog still wait for a place. */
  public boolean isFinishing() {
    return whenFinished != null;
  }

  private void admitLeftOver() {
    while (!leftOver.isEmpty() && !limit.isReached()) {
      limit.take();
      taker.accept(leftOver.remove());
    }
    full.setTaken(!leftOver.isEmpty());
    Runnable done = whenFinished;
    if (leftOver.isEmpty() && done != null) {
      whenFinished = null;
      done.run();
    }
  }

  public void close() {
    whenFinished = null;
    leftOver.forEach(Sockets::reset);
    leftOver.clear();
    full.close();
    closeSocket();
  }

  private void closeSocket() {
    if (!closed) {
      closed = true;
      stopWaiting();
      socket.close();
    }
  }
}

package io.dueloop.internal.socket;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.LoopAccess;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Map;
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

  /** The system call, for which a test can stand in. */
  interface Accept {
    @Nullable SocketChannel from(ServerSocketChannel listener) throws IOException;
  }

  private final EventLoop loop;
  private final LoopAccess access;
  private final ServerSocketChannel channel;
  private final SocketAddress address;
  private final Consumer<SocketChannel> taker;
  private final ConnectionLimit limit;
  private final Accept systemCall;
  private @Nullable SocketFile file;
  private int failuresInARow;
  private boolean full;

  /** The reader, or the timer of a pause. */
  private @Nullable Handle waiting;

  /** A descriptor to give up in a pause, since a logger's first report has files to open. */
  private @Nullable SocketChannel spare;

  public Acceptor(
      EventLoop loop,
      SocketAddress at,
      int backlog,
      Map<SocketOption<?>, Object> options,
      ConnectionLimit limit,
      Consumer<SocketChannel> taker)
      throws IOException {
    this(loop, at, backlog, options, limit, taker, ServerSocketChannel::accept);
  }

  Acceptor(
      EventLoop loop,
      SocketAddress at,
      int backlog,
      Map<SocketOption<?>, Object> options,
      ConnectionLimit limit,
      Consumer<SocketChannel> taker,
      Accept systemCall)
      throws IOException {
    this.systemCall = systemCall;
    this.loop = loop;
    this.access = LoopAccess.of(loop);
    this.taker = taker;
    this.limit = limit;
    limit.onRoom(this::resumeIfRoom);
    access.checkMaySchedule("listen");
    // JDK 17 needs two descriptors for its first close. Without them it can never close a socket.
    SocketChannel.open().close();
    channel =
        Sockets.resolved(at) instanceof UnixDomainSocketAddress
            ? ServerSocketChannel.open(StandardProtocolFamily.UNIX)
            : ServerSocketChannel.open();
    Sockets.prepare(channel, options, () -> bind(at, backlog));
    try {
      address = channel.getLocalAddress();
      waiting = watch();
    } catch (Throwable refused) {
      close();
      throw refused;
    }
  }

  private Handle watch() {
    Handle reader = loop.addReader(channel, this::accept);
    try {
      spare = SocketChannel.open();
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

  private void bind(SocketAddress at, int backlog) throws IOException {
    if (at instanceof UnixDomainSocketAddress unix) {
      SocketFile.deleteIfStale(unix);
    }
    Ports.of(loop).bind(at, () -> channel.bind(at, backlog));
    if (at instanceof UnixDomainSocketAddress unix) {
      file = new SocketFile(unix.getPath());
    }
  }

  public SocketAddress address() {
    return address;
  }

  private void accept() {
    if (access.isClosing()) {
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
          full = true;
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
    if (full && !limit.isReached() && channel.isOpen() && !loop.isClosed()) {
      full = false;
      waiting = loop.addReader(channel, this::accept);
    }
  }

  private void pause(IOException cause) {
    failuresInARow = 0;
    stopWaiting();
    waiting = loop.callLater(PAUSE, () -> waiting = watch());
    access.report(
        "Accepting on "
            + address
            + " pauses for a second. If file descriptors ran out, raise the limit (ulimit -n). It failed",
        cause,
        null);
  }

  public void close() {
    if (!channel.isOpen()) {
      return;
    }
    stopWaiting();
    SocketFile own = file;
    file = null;
    try {
      if (own != null) {
        own.deleteUnlessReplaced();
      }
    } catch (IOException e) {
      access.report("Could not delete the socket " + address, e, null);
    } finally {
      Ports.of(loop).close(channel);
    }
  }
}

package io.dueloop.internal.socket;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.util.Nanos;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a closing socket open after the kernel has taken its last byte. Input that reaches a closed
 * socket makes the kernel reset the connection, and drop all the output that it still holds.
 *
 * <p>There are two stages, and input is discarded in both:
 *
 * <ol>
 *   <li><em>Emptying</em> waits for the peer to acknowledge what the kernel holds. The JDK cannot
 *       ask how much that is. But with its send buffer set to the minimum, a socket is writable
 *       only when no more than about 3 KiB are left. A socket whose output is shut always counts as
 *       writable, so the FIN has to wait for this stage. That costs the peer a round trip, so a
 *       short stream skips it.
 *   <li><em>Lingering</em> begins with the FIN, and lasts until no byte has moved for a second. If
 *       silence proves nothing, only the owner's limit on closing ends it.
 * </ol>
 *
 * <p>The end of the peer's stream ends both stages, since no input can follow it. A stream that was
 * cut short has only the first stage, and then its reset.
 */
final class Linger {
  /** What TCP sends before it waits for an acknowledgement, and any peer has room for. */
  static final int FIRST_FLIGHT = 16 << 10;

  private static final long QUIET_NANOS = Nanos.SECOND;

  private final EventLoop loop;
  private final Layer.Owner owner;
  private final SocketLayer socket;
  private final SocketChannel channel;
  private final boolean cutShort;

  /** The writer of the first stage, or the timer of the second. */
  private @Nullable Handle waiting;

  private long began;
  private long emptyingNanos;
  private boolean emptying;

  Linger(
      EventLoop loop,
      Layer.Owner owner,
      SocketLayer socket,
      SocketChannel channel,
      boolean cutShort) {
    this.loop = loop;
    this.owner = owner;
    this.socket = socket;
    this.channel = channel;
    this.cutShort = cutShort;
  }

  void start() {
    began = loop.time();
    if (socket.hasInputEnded() && !cutShort) {
      owner.end(null);
    } else if (!socket.isOutputShut() && socket.sent() > (cutShort ? 0 : FIRST_FLIGHT) && isTcp()) {
      awaitEmpty();
    } else {
      endOutput();
    }
  }

  /** A Unix-domain socket puts each write straight into its peer's buffer. */
  private boolean isTcp() {
    return channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY);
  }

  private void awaitEmpty() {
    try {
      channel.setOption(StandardSocketOptions.SO_SNDBUF, 1);
    } catch (IOException e) {
      owner.end(e);
      return;
    }
    emptying = true;
    if (!loop.isClosed()) {
      waiting = loop.addWriter(channel, owner.job(this::emptied));
    }
  }

  private void emptied() {
    stop();
    emptying = false;
    emptyingNanos = loop.time() - began;
    endOutput();
  }

  boolean isEmptying() {
    return emptying;
  }

  private void endOutput() {
    if (cutShort) {
      owner.abort();
      return;
    }
    // After an earlier FIN there was no first stage, so the kernel may hold any amount.
    boolean mayHoldMuch = socket.isOutputShut() && socket.hasSentMuch() && isTcp();
    boolean silenceCounts = !mayHoldMuch && emptyingNanos < QUIET_NANOS && !socket.mayAnswerLate();
    if (silenceCounts && isQuiet()) {
      owner.end(null);
      return;
    }
    try {
      channel.shutdownOutput();
    } catch (IOException peerHasLeft) {
      owner.end(null);
      return;
    }
    if (silenceCounts && !loop.isClosed()) {
      awaitQuiet();
    }
  }

  private long quietAt() {
    long lastMoved = Math.max(socket.lastSent(), socket.lastUnwantedInput());
    return Nanos.plus(lastMoved, QUIET_NANOS + emptyingNanos);
  }

  private boolean isQuiet() {
    if (quietAt() <= loop.time()) {
      socket.discardInput();
    }
    return owner.hasEnded() || quietAt() <= loop.time();
  }

  private void awaitQuiet() {
    waiting =
        loop.callAt(
            quietAt(),
            owner.job(
                () -> {
                  if (isQuiet()) {
                    owner.end(null);
                  } else {
                    awaitQuiet();
                  }
                }));
  }

  void inputEnded() {
    if (!cutShort) {
      owner.end(null);
    }
  }

  void stop() {
    Handles.cancelAll(waiting);
  }
}

package io.dueloop.internal.socket;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.util.Nanos;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Ends a socket's output after the kernel has taken its last byte, and keeps a closing socket open
 * meanwhile. Input that reaches a closed socket makes the kernel reset the connection, and drop all
 * the output that it still holds.
 *
 * <p>There are two stages:
 *
 * <ol>
 *   <li><em>Emptying</em> waits for the peer to acknowledge what the kernel holds. The JDK cannot
 *       ask how much that is. But with its send buffer set to the minimum, a socket is writable
 *       only when no more than about 3 KiB are left. A socket whose output is shut always counts as
 *       writable, so the FIN has to wait for this stage. That costs the peer a round trip, so a
 *       short stream skips it.
 *   <li><em>Lingering</em> begins once the FIN has gone and the socket is closing. It discards
 *       input until no byte has moved for a second. If silence proves nothing, only the owner's
 *       limit on closing ends it.
 * </ol>
 *
 * <p>For a closing socket, the end of the peer's stream ends both stages, since no input can follow
 * it. A stream that was cut short has only the first stage, and then its reset.
 */
final class Linger {
  /**
   * What TCP sends before it waits for an acknowledgement, and any peer has room for: ten segments
   * on Ethernet.
   */
  static final int FIRST_FLIGHT = 10 * 1_448;

  private static final long QUIET_NANOS = Nanos.SECOND;

  /** A prompt peer may read all and then reset, before a poll has shown its acknowledgement. */
  private static final long PROMPT_NANOS = 100 * Nanos.MILLI;

  /**
   * A server hears out a request that it has refused, because its client may read the answer only
   * after sending all. A client that abandons a download discards no more than this.
   */
  private static final int MOST_DISCARDED_BY_A_CLIENT = 64 << 10;

  private final EventLoop loop;
  private final Layer.Owner owner;
  private final SocketLayer socket;
  private final SocketChannel channel;
  private final boolean cutShort;
  private final long began;

  /** The writer of the first stage, or the timer of the second. */
  private @Nullable Handle waiting;

  private long emptyingNanos;
  private long discarded;
  private boolean emptying;
  private boolean shut;
  private boolean closing;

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
    began = loop.time();
  }

  /** Ends the output, and leaves the socket open. */
  void shutdownOutput() {
    if (emptying || shut) {
      return;
    }
    if (socket.sent() > (cutShort ? 0 : FIRST_FLIGHT) && isTcp()) {
      awaitEmpty();
    } else {
      endOutput();
    }
  }

  /** Ends the output if it has not ended, and then the connection. */
  void close() {
    if (closing) {
      return;
    }
    closing = true;
    if (socket.hasInputEnded() && !cutShort) {
      owner.end(null);
    } else if (shut) {
      linger();
    } else {
      shutdownOutput();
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
    if (closing) {
      socket.discardInput(); // A reset makes a socket writable too.
    }
    if (!owner.hasEnded()) {
      stop();
      emptying = false;
      emptyingNanos = loop.time() - began;
      endOutput();
    }
  }

  boolean isEmptying() {
    return emptying;
  }

  /** Whether a reset that comes now has destroyed output. */
  boolean isPeerBehind() {
    return emptying && loop.time() - began > PROMPT_NANOS;
  }

  private void endOutput() {
    if (cutShort) {
      owner.abort();
      return;
    }
    try {
      channel.shutdownOutput();
      shut = true;
    } catch (IOException peerHasLeft) {
      if (closing) {
        owner.end(null);
      } else {
        socket.failOutput(peerHasLeft);
      }
      return;
    }
    if (closing) {
      linger();
    }
  }

  private void linger() {
    if (emptyingNanos < QUIET_NANOS && !socket.mayAnswerLate()) {
      endIfQuiet();
    }
  }

  private long quietAt() {
    long lastMoved = Math.max(socket.lastSent(), socket.lastUnwantedInput());
    return Nanos.plus(lastMoved, QUIET_NANOS + emptyingNanos);
  }

  private void endIfQuiet() {
    if (quietAt() <= loop.time()) {
      socket.discardInput();
    }
    if (quietAt() <= loop.time()) {
      owner.end(null);
    } else if (!owner.hasEnded() && !loop.isClosed()) {
      waiting = loop.callAt(quietAt(), owner.job(this::endIfQuiet));
    }
  }

  /** A read of the closing socket has given this count, or -1. */
  void onDiscarded(int count) {
    discarded += shut ? count : 0;
    if (count < 0 ? !cutShort : discarded > MOST_DISCARDED_BY_A_CLIENT && !owner.wasAccepted()) {
      owner.end(null);
    }
  }

  void stop() {
    Handles.cancelAll(waiting);
  }
}

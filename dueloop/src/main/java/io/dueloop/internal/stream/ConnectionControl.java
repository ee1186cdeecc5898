package io.dueloop.internal.stream;

import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.io.IOException;

/**
 * What a protocol in another of our modules needs of a {@code Connection}, each of which implements
 * this. Only the loop's owner may call it, and nothing here suspends.
 */
public interface ConnectionControl {
  /** Whether a write of this size would return without suspending. */
  boolean canWriteAtOnce(int size);

  /** Keeps small writes back through the next iteration, in which more are expected. */
  void expectMoreOutput();

  /** Counts as a read that waits, but only completes the promise once there is something to get. */
  void whenReadable(Promise<Boolean> readable);

  /** Tries the socket, and returns the loop time at which the kernel last took bytes. */
  long probeOutput();

  /** Whether there is input that a read would give without suspending. */
  boolean hasUnread();

  /** Tries the socket, and returns whether there is unread input. */
  boolean probeInput();

  /** Sends what was written and then resets, so that the stream cannot pass for whole. */
  void closeCutShort();

  /**
   * For a protocol whose answers tell its user what has arrived. The loop then does not report the
   * bytes that a peer drops by leaving.
   */
  void relyOnAnswers();

  /** Notes that the peer is to blame for an exception, so that a server does not report it. */
  IOException blame(IOException error);

  /** Whether the peer is to blame for this very exception. */
  boolean caused(Throwable error);

  /**
   * A {@code ConnectionHandler} that implements this ends its connections itself once its server
   * stops. That server then waits neither for TLS handshakes nor for sockets that only linger.
   *
   * @param <C> the connection
   */
  interface Draining<C> {
    /**
     * Called in place of {@code handle}. {@code stopping} is shared by the connections of one loop,
     * so do not cancel it.
     */
    void serve(C connection, Awaitable<?> stopping) throws Exception;
  }
}

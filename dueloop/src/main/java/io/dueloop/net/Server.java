package io.dueloop.net;

import io.dueloop.task.Awaitable;
import java.net.SocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A listening socket and the connections that it has accepted. Only its loop's owner may use it.
 *
 * <p>If accepting keeps failing, as when descriptors run out, the server reports it and pauses for
 * a second. The port of a closed server or UDP socket may stay taken until the next iteration, but
 * binding it again on the same loop always works.
 */
public sealed interface Server extends AutoCloseable permits LoopServer {
  /** The address that it is bound to. Any thread may ask. */
  SocketAddress address();

  /**
   * The port that it is bound to, which matters if you asked for port 0. Any thread may ask.
   *
   * @throws IllegalStateException for a Unix-domain socket
   */
  int port();

  /**
   * Suspends until the server has {@link #closed}. Cancelling the caller closes the server, and
   * waits for the handlers' clean-up, unless {@link #close} came first.
   */
  void serveForever();

  /**
   * Suspends until the server has {@link #closed}. Cancelling the caller, as Ctrl-C does to the
   * main task, runs {@link #shutdown} with this grace before the cancellation passes on. Cancelling
   * it again cuts the grace short. So does a {@code shutdownGrace} that you have set on the loop,
   * but not the default one.
   */
  void serveForever(Duration grace);

  /** Closes the listening socket, and leaves the connections alone. It does not suspend. */
  void stopAccepting();

  /**
   * Stops accepting, gives the connections this long to end, and then closes. Peers that have
   * connected and are not yet accepted are served too. It suspends until the server has {@link
   * #closed}. Cancelling the caller cuts the grace short.
   *
   * <p>One of the server's own handlers cannot wait for that, nor can a task in a handler's group.
   * So there it returns at once, and the handler has the same grace as the others.
   */
  void shutdown(Duration grace);

  /**
   * Stops accepting, cancels the handlers now and closes their connections. It does not suspend,
   * and {@link #closed} waits for no peer: what was written goes on leaving, as after {@link
   * Connection#close}. The loops of a group follow in their next iteration.
   */
  @Override
  void close();

  /**
   * Done once it accepts no more: the way for a handler to learn that a shutdown has begun.
   * Cancelling this stops nothing.
   */
  Awaitable<@Nullable Void> stopping();

  /**
   * Done once it accepts no more and its last connection and handler have ended. Cancelling this
   * closes nothing. A handler that awaits it waits for itself, until {@link #close} cancels it.
   */
  Awaitable<@Nullable Void> closed();
}

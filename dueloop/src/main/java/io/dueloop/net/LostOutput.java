package io.dueloop.net;

import io.dueloop.internal.util.Log;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells the exception handler of written bytes that never left, when no call is left to throw.
 *
 * <p>A loss that we cause by giving up on the peer is always reported. One that the peer causes, by
 * leaving, is reported only on an outgoing {@link Connection} whose user has written and closed it,
 * without reading on or seeing the failure. A {@link Protocol} is told by its callback, and a
 * server's peers may leave whenever they like.
 */
final class LostOutput {
  private final SocketTransport transport;

  /** Why the peer did not take some bytes, until somebody has seen that. */
  private @Nullable IOException unseen;

  private boolean mayReport;

  LostOutput(SocketTransport transport, boolean reportsPeersFailure) {
    this.transport = transport;
    mayReport = reportsPeersFailure;
  }

  /** The connection has failed with bytes unsent. */
  void dropped(IOException cause) {
    if (mayReport) {
      mayReport = false;
      unseen = cause;
    }
  }

  /** The user has got the connection's failure, or does not care what was sent. */
  void seen() {
    mayReport = false;
    unseen = null;
  }

  /** For a connection that is closing: whether its end may bring a report. */
  boolean isAtStake() {
    return unseen != null
        || (!transport.hasEnded()
            && (transport.unsentBytes() > 0 || transport.socket.kernelHoldsOutput()));
  }

  /** The user has closed the connection, and it has ended. */
  void reportIfUnseen() {
    IOException cause = unseen;
    seen();
    if (cause != null) {
      report("The last bytes", cause);
    }
  }

  /**
   * We wait no longer for the peer. Returns the connection's failure, or null if nothing is known
   * to be lost.
   *
   * @param failure makes the exception from a sentence that says what is lost
   */
  @Nullable IOException giveUp(Function<String, IOException> failure) {
    int unsent = transport.unsentBytes();
    if (unsent == 0 && !transport.socket.kernelHoldsOutput()) {
      return null;
    }
    if (unsent == 0 && !transport.socket.isPeerSending()) {
      Log.warning(
          "The peer has not taken the last bytes of "
              + transport
              + ". The kernel goes on sending them, but they are lost if the peer sends anything"
              + " first.");
      return null;
    }
    String what = unsent > 0 ? "The last " + unsent + " bytes" : "The bytes in the kernel's buffer";
    IOException cause =
        failure.apply(what + " were not sent to " + transport.remoteAddress() + ".");
    seen();
    report(what, cause);
    return cause;
  }

  private void report(String what, IOException cause) {
    transport.engine.pending.noteLostOutput();
    transport.engine.report(what + " of " + transport + " were lost", cause, null);
  }
}

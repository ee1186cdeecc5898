package io.dueloop.internal.stream;

import java.io.IOException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLKeyException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLProtocolException;
import org.jspecify.annotations.Nullable;

/**
 * A stream fails once, in a callback of the loop, and many calls may then throw. Each needs an
 * exception of its own: to show its caller's stack, and because try-with-resources cannot add an
 * exception to itself.
 */
public final class Rethrown {
  private Rethrown() {}

  /** Has the failure's type, message and cause. If it has no cause, the failure is the cause. */
  public static IOException copyOf(IOException failure) {
    IOException copy = ofSameType(failure, failure.getMessage());
    copy.initCause(failure.getCause() != null ? failure.getCause() : failure);
    return copy;
  }

  private static IOException ofSameType(IOException failure, @Nullable String message) {
    if (failure instanceof SocketTimeoutException) {
      return new SocketTimeoutException(message);
    } else if (failure instanceof SSLHandshakeException) {
      return new SSLHandshakeException(message);
    } else if (failure instanceof SSLProtocolException) {
      return new SSLProtocolException(message);
    } else if (failure instanceof SSLPeerUnverifiedException) {
      return new SSLPeerUnverifiedException(message);
    } else if (failure instanceof SSLKeyException) {
      return new SSLKeyException(message);
    } else if (failure instanceof SSLException) {
      return new SSLException(message);
    } else if (failure instanceof NoRouteToHostException) {
      return new NoRouteToHostException(message);
    } else if (failure instanceof SocketException) {
      return new SocketException(message);
    } else if (failure instanceof ClosedChannelException) {
      return new ClosedChannelException();
    }
    return new IOException(message);
  }
}

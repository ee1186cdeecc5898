package io.dueloop.internal.socket;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A byte stream under a connection: the socket itself, or TLS on top of it. */
public interface Layer {
  /** Takes all the remaining bytes. It never calls {@link Above#onData}. */
  void write(ByteBuffer data);

  int unsentBytes();

  void setReading(boolean on);

  /** Ends the output, after what was written. */
  void shutdownOutput();

  /** Closes the connection, after what was written. */
  void close(Ending ending);

  /** The connection that a layer belongs to. */
  interface Owner {
    /** Closes the socket now, and releases every layer. Only the first call counts. */
    void end(@Nullable IOException cause);

    boolean hasEnded();

    /** Whether it is the server's side. */
    boolean wasAccepted();

    /** As {@link #end} with no failure, but it resets the connection. */
    void abort();

    /** Wraps work for this connection, so that reports name the connection. */
    Runnable job(Runnable work);
  }

  /** What a layer tells the one above it, in calls that come straight from the loop. */
  interface Above {
    void onData(ByteBuffer data);

    void onEndOfStream();

    /** Some of the unsent bytes have gone. */
    void onSent();

    /**
     * Nothing more can be sent, and the unsent bytes have been dropped. Input goes on, because what
     * the peer sent before it left is still to be read. Unlike the other calls, this one may come
     * from within a write.
     */
    void onOutputFailed(IOException cause);
  }
}

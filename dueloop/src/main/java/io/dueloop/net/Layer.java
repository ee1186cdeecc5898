package io.dueloop.net;

import java.nio.ByteBuffer;

/** A byte stream under a {@link SocketTransport}: the socket itself, or TLS on top of it. */
interface Layer {
  /** Takes all the remaining bytes. It never calls {@link Above#onData}. */
  void write(ByteBuffer data);

  int unsentBytes();

  void setReading(boolean on);

  /** After what was written. */
  void shutdownOutput();

  /** After what was written. */
  void close();

  /** What a layer tells the one above it, in calls that come straight from the loop. */
  interface Above {
    void onData(ByteBuffer data);

    void onEndOfStream();

    /** Some of the unsent bytes have gone. */
    void onSent();
  }
}

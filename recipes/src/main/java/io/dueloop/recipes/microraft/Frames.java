package io.dueloop.recipes.microraft;

import io.dueloop.net.Connection;
import io.microraft.model.message.RaftMessage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;

/**
 * A message on the wire: its length, and then Java's serialization of it. That needs the least
 * code, but is slow, and fit only for a network on which you trust every host.
 */
final class Frames {
  private static final int MOST_BYTES = 16 << 20;

  /** Add the classes of your own operations and snapshots. */
  private static final ObjectInputFilter ALLOWED =
      ObjectInputFilter.Config.createFilter(
          "maxdepth=20;maxarray="
              + MOST_BYTES
              + ";io.microraft.model.**;java.lang.*;java.util.*;"
              + Member.class.getName()
              + ";!*");

  private Frames() {}

  static void write(Connection peer, RaftMessage message) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(1024);
    bytes.write(new byte[Integer.BYTES]);
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(message);
    }
    peer.write(ByteBuffer.wrap(bytes.toByteArray()).putInt(0, bytes.size() - Integer.BYTES));
  }

  /** Throws {@link EOFException} at the end of the stream. */
  static RaftMessage read(Connection peer) throws IOException {
    int length = ByteBuffer.wrap(peer.readExactly(Integer.BYTES)).getInt();
    if (length < 0 || length > MOST_BYTES) {
      throw new StreamCorruptedException(
          "A frame has " + length + " bytes, and the most is " + MOST_BYTES + ".");
    }
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(peer.readExactly(length)))) {
      in.setObjectInputFilter(ALLOWED);
      return (RaftMessage) in.readObject();
    } catch (ClassNotFoundException | ClassCastException other) {
      throw new StreamCorruptedException("A frame holds no Raft message: " + other);
    }
  }
}

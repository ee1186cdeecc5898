package io.dueloop.internal.socket;

import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.World;
import java.nio.ByteBuffer;

/**
 * The buffers that all sockets of a loop share, so that an idle one needs none. Each is in use only
 * within one call, and those for input only in calls that come straight from the loop, since none
 * of those can be inside another.
 */
public final class SharedBuffers {
  /** A little over the records of a write of 64 KiB, of which the JDK makes five. */
  private static final int TLS_BATCH = 65 << 10;

  public final ByteBuffer input = ByteBuffer.allocateDirect(64 << 10);

  /**
   * Given a heap buffer, the JDK would copy all of it for each attempt, and keep a copy for each
   * thread.
   */
  final ByteBuffer output = ByteBuffer.allocateDirect(256 << 10);

  /** These two grow when a TLS engine asks for more. */
  ByteBuffer decrypted = ByteBuffer.allocate(1024);

  ByteBuffer encrypted = ByteBuffer.allocate(1024);

  /**
   * TLS records are added to a write until it has more than this many bytes. A simulated socket
   * gets each record by itself, since a stored token replays the same calls.
   */
  final int tlsBatch;

  private SharedBuffers(int tlsBatch) {
    this.tlsBatch = tlsBatch;
  }

  public static SharedBuffers of(Engine engine) {
    World world = engine.world;
    return world != null
        ? world.shared(SharedBuffers.class, () -> new SharedBuffers(0))
        : engine.shared(SharedBuffers.class, () -> new SharedBuffers(TLS_BATCH));
  }
}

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
  private static final int OUTPUT = 256 << 10;

  public final ByteBuffer input = ByteBuffer.allocateDirect(64 << 10);

  /** The memory of {@link #output}, and room for the small writes that went before a large one. */
  final ByteBuffer joined = ByteBuffer.allocateDirect(OUTPUT + (16 << 10));

  /**
   * Given a heap buffer, the JDK would copy all of it for each attempt, and keep a copy for each
   * thread.
   */
  final ByteBuffer output = joined.slice(0, OUTPUT);

  /** These two grow when a TLS engine asks for more. */
  ByteBuffer decrypted = ByteBuffer.allocate(1024);

  ByteBuffer encrypted = ByteBuffer.allocate(1024);

  /**
   * Whether pieces of output may share a system call. A simulated socket gets each by itself, since
   * a stored token replays the same calls.
   */
  final boolean joinsWrites;

  private SharedBuffers(boolean joinsWrites) {
    this.joinsWrites = joinsWrites;
  }

  public static SharedBuffers of(Engine engine) {
    World world = engine.world;
    return world != null
        ? world.shared(SharedBuffers.class, () -> new SharedBuffers(false))
        : engine.shared(SharedBuffers.class, () -> new SharedBuffers(true));
  }
}

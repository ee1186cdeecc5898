package io.dueloop.internal.stream;

import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.loop.Engine;
import java.security.SecureRandom;
import java.util.Random;

/** The random bytes that a protocol puts on the wire. */
public final class Entropy {
  private static final SecureRandom SECURE = new SecureRandom();

  private Entropy() {}

  /** A secure source, unless the caller's loop is simulated: there every run must repeat. */
  public static Random source() {
    Engine engine = CurrentLoop.get();
    return engine != null && engine.world != null
        ? engine.shared(Random.class, () -> new Random(0))
        : SECURE;
  }
}

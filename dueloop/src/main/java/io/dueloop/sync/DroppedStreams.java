package io.dueloop.sync;

import io.dueloop.internal.loop.CurrentLoop;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.util.SharedThreads;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.function.Consumer;

/**
 * Stops the source of a stream that a program has dropped without closing it, as Python does for a
 * generator. It does not in virtual time, where the collector must not decide what happens when.
 */
final class DroppedStreams {
  /** Its thread starts when the first stream is watched. */
  private static final class Shared {
    static final Cleaner CLEANER =
        Cleaner.create(body -> SharedThreads.create("dueloop-cleaner", body));
  }

  private DroppedStreams() {}

  /**
   * Has {@code stop} called, on a thread that it must not block, once the stream is unreachable.
   * The source is held weakly, since it may refer to its stream. Returns false, having done
   * nothing, if the caller is on no loop.
   */
  static <S> boolean watch(AsyncStream<?> stream, S source, Consumer<S> stop) {
    Engine loop = CurrentLoop.get();
    if (loop != null && !loop.hasVirtualClock()) {
      WeakReference<S> weak = new WeakReference<>(source);
      Shared.CLEANER.register(
          stream,
          () -> {
            S alive = weak.get();
            if (alive != null) {
              stop.accept(alive);
            }
          });
    }
    return loop != null;
  }
}

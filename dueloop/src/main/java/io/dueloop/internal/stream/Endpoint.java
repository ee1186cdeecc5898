package io.dueloop.internal.stream;

import io.dueloop.internal.loop.Engine;
import java.io.IOException;

/** What a {@link Source} and a {@link Sink} have in common. */
public interface Endpoint {
  Engine engine();

  /** Why it has stopped: its failure, or else that it was closed. */
  IOException failureOrClosed();

  /** Notes that the other side is to blame for an exception that a call is about to throw. */
  default IOException blame(IOException error) {
    return error;
  }

  /** What a call throws because this has stopped. */
  default IOException stopped() {
    return blame(Rethrown.copyOf(failureOrClosed()));
  }
}

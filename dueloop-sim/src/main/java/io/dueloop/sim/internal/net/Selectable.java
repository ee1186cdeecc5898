package io.dueloop.sim.internal.net;

import java.nio.channels.Channel;

/** A simulated channel, as a selector or a blocked thread sees it. */
interface Selectable extends Channel {
  /** A channel that has failed, or has nothing to wait for, is ready for whatever is asked. */
  int ALL_OPS = -1;

  /** The operations that would not have to wait. */
  int readyOps();

  Watchers watchers();

  /** Whether it is behind a plain socket, whose calls only a virtual thread's interrupt ends. */
  default boolean isPlain() {
    return false;
  }
}

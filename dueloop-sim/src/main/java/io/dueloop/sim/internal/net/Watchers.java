package io.dueloop.sim.internal.net;

import java.util.ArrayList;
import java.util.List;

/** The selection keys of one channel, which must hear when it may have become ready. */
final class Watchers {
  /** A simulated channel, as a selector sees it. */
  interface Watched {
    /** The operations that would not have to wait. */
    int readyOps();

    Watchers watchers();
  }

  final List<SimSelector.Key> keys = new ArrayList<>(1);

  void changed() {
    for (int i = 0; i < keys.size(); i++) {
      keys.get(i).look();
    }
  }
}

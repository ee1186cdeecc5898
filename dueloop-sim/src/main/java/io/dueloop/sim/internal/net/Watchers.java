package io.dueloop.sim.internal.net;

import java.util.ArrayList;
import java.util.List;

/** The selection keys of one channel, which must hear when it may have become ready. */
final class Watchers {
  final List<SimSelector.Key> keys = new ArrayList<>(1);

  void changed() {
    for (int i = 0; i < keys.size(); i++) {
      keys.get(i).look();
    }
  }
}

package io.dueloop.sim.internal.net;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The selection keys and blocked calls of one channel, which must hear when it may have become
 * ready.
 */
final class Watchers {
  final List<SimSelector.Key> keys = new ArrayList<>(1);
  final List<Wait> waits = new ArrayList<>(0);

  private @Nullable Runnable pendingClose;

  /** The JDK keeps a closed channel's socket open until each selector has let go of its key. */
  void closeWhenUnwatched(Runnable close) {
    waits.forEach(Wait::look);
    if (keys.isEmpty()) {
      close.run();
    } else {
      pendingClose = close;
    }
  }

  void remove(SimSelector.Key key) {
    keys.remove(key);
    if (pendingClose != null) {
      closeWhenUnwatched(pendingClose);
    }
  }

  void changed() {
    for (int i = 0; i < keys.size(); i++) {
      keys.get(i).look();
    }
    for (int i = 0; i < waits.size(); i++) {
      waits.get(i).look();
    }
  }
}

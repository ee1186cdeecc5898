package io.dueloop.internal.socket;

import io.dueloop.Handle;
import org.jspecify.annotations.Nullable;

/** Helps with handles that may not have been made. */
public final class Handles {
  private Handles() {}

  public static void cancelAll(@Nullable Handle... handles) {
    for (Handle handle : handles) {
      if (handle != null) {
        handle.cancel();
      }
    }
  }
}

package io.dueloop.internal.util;

import org.jspecify.annotations.Nullable;

/** Checks of arguments, with messages that name the parameter. */
public final class Require {
  private Require() {}

  public static <T> T given(@Nullable T value, String name) {
    if (value == null) {
      throw new NullPointerException(name + " is null. Pass a non-null " + name + ".");
    }
    return value;
  }

  public static int atLeast(int least, int value, String name) {
    if (value < least) {
      throw new IllegalArgumentException(name + " is " + value + ". Pass " + least + " or more.");
    }
    return value;
  }
}

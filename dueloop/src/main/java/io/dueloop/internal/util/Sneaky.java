package io.dueloop.internal.util;

/** Throws an exception as it is, where its type is known to be allowed but cannot be proved. */
public final class Sneaky {
  private Sneaky() {}

  /** Never returns. The return type lets the caller write {@code throw}. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException rethrow(Throwable error) throws E {
    throw (E) error;
  }
}

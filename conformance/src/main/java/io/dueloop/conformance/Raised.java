package io.dueloop.conformance;

/** The error of the ops {@code raise} and {@code fail}. */
final class Raised extends RuntimeException {
  private static final long serialVersionUID = 1;

  Raised(String name) {
    super(name);
  }
}

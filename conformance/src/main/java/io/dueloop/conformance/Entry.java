package io.dueloop.conformance;

/** One entry of a trace. */
record Entry(long millis, String text) {
  @Override
  public String toString() {
    return "[" + millis + ", \"" + text + "\"]";
  }
}

package io.dueloop.examples.queue;

import io.dueloop.sim.History;

/** What the clients may be told about one job. Its state is the reply to {@code status}. */
final class JobModel implements History.Model<String, String, String> {
  static final String MISSING = "missing";

  @Override
  public Object key(String request) {
    return request.split(" ", -1)[1];
  }

  @Override
  public String next(String state, String request) {
    if (!output(state, request).startsWith("ok")) {
      return state;
    } else if (request.startsWith("put")) {
      return "open 0";
    }
    return request.startsWith("claim") ? "open " + (token(state) + 1) : "done";
  }

  @Override
  public String output(String state, String request) {
    if (request.startsWith("put")) {
      return state.equals(MISSING) ? "ok" : "known";
    } else if (request.startsWith("status") || !state.startsWith("open")) {
      return state;
    } else if (request.startsWith("claim")) {
      return "ok " + (token(state) + 1);
    }
    return token(request) == token(state) ? "ok" : "fenced";
  }

  /** The last word. */
  static int token(String text) {
    return Integer.parseInt(text.substring(text.lastIndexOf(' ') + 1));
  }
}

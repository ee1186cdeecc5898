package io.dueloop.simulations.zookeeper;

import io.dueloop.sim.History;
import java.util.List;

/** How the data of a few znodes would behave on a single server. */
final class Registers implements History.Model<Registers.State, Registers.Request, Object> {
  static final List<String> PATHS = List.of("/x", "/y", "/z");
  static final State INITIAL = new State("", 0);

  /** As the version of a write, it matches all. */
  static final int ANY_VERSION = -1;

  /** What a write answers if the znode has another version. Else it answers the new one. */
  static final String BAD_VERSION = "bad version";

  record State(String data, int version) {}

  sealed interface Request {
    String path();
  }

  record Read(String path) implements Request {}

  record Write(String path, String data, int ifVersion) implements Request {
    boolean appliesTo(State state) {
      return ifVersion == ANY_VERSION || ifVersion == state.version();
    }
  }

  @Override
  public State next(State state, Request request) {
    return request instanceof Write write && write.appliesTo(state)
        ? new State(write.data(), state.version() + 1)
        : state;
  }

  @Override
  public Object output(State state, Request request) {
    if (request instanceof Write write) {
      return write.appliesTo(state) ? state.version() + 1 : BAD_VERSION;
    }
    return state;
  }

  @Override
  public Object key(Request request) {
    return request.path();
  }
}

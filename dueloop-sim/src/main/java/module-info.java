/** Deterministic simulation of many hosts. Start at {@link io.dueloop.sim.Simulation}. */
module io.dueloop.sim {
  requires transitive io.dueloop;
  requires java.management;
  requires jdk.net;
  requires static org.jspecify;
  requires static org.junit.jupiter.api;
  requires static org.junit.platform.commons;

  exports io.dueloop.sim;

  opens io.dueloop.sim to
      org.junit.platform.commons;
}

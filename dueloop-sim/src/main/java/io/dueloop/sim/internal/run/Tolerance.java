package io.dueloop.sim.internal.run;

import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.fault.FaultSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The limit of {@code Simulation.atMostDown}. It is applied as a fault strikes, so it holds however
 * the fault was planned or shrunk, and counts hosts that a script or an exit has taken down.
 */
final class Tolerance {
  int mostHosts = Integer.MAX_VALUE;

  private final Set<Host> damaged = new HashSet<>();

  boolean hasLimit() {
    return mostHosts < Integer.MAX_VALUE;
  }

  /** Those of a planned fault's hosts that it may strike now. */
  List<Host> admit(Fault.Kind kind, List<Host> wanted, List<Host> all) {
    boolean stops = FaultSpec.isCrash(kind) || kind == Fault.Kind.PAUSE;
    long mayStop = mostHosts - all.stream().filter(Tolerance::isDown).count();
    long mayDamage = mostHosts - (long) damaged.size();
    List<Host> admitted = new ArrayList<>();
    for (Host host : wanted) {
      int stopped = stops && !isDown(host) ? 1 : 0;
      int harmed = FaultSpec.destroysData(kind) && !damaged.contains(host) ? 1 : 0;
      if ((stopped == 0 || mayStop > 0) && (harmed == 0 || mayDamage > 0)) {
        mayStop -= stopped;
        mayDamage -= harmed;
        admitted.add(host);
      }
    }
    return admitted;
  }

  void struck(Fault.Kind kind, List<Host> hosts) {
    if (FaultSpec.destroysData(kind)) {
      damaged.addAll(hosts);
    }
  }

  private static boolean isDown(Host host) {
    return !host.hasFinished && (!host.isUp() || host.isPaused());
  }
}

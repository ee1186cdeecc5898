package io.dueloop.sim.internal.run;

import io.dueloop.internal.util.Nanos;
import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.fault.FaultSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The limit of {@code Simulation.atMostDown}. It is applied as a fault strikes, so it holds however
 * the fault was planned or shrunk, and counts hosts that a script or an exit has taken down.
 */
final class Tolerance {
  int mostHosts = Integer.MAX_VALUE;

  private final Set<Host> damaged = new HashSet<>();
  private final Map<Host, Long> stoppedUntil = new HashMap<>();

  boolean hasLimit() {
    return mostHosts < Integer.MAX_VALUE;
  }

  /**
   * Those of a planned fault's hosts that it may strike now. One that is down already needs room
   * too, unless it stays down for as long anyway: it may only be waiting for its disk or its next
   * boot.
   */
  List<Host> admit(FaultSpec fault, List<Host> wanted, List<Host> all) {
    long mayStop = mostHosts - all.stream().filter(Tolerance::isDown).count();
    long mayDamage = mostHosts - (long) damaged.size();
    List<Host> admitted = new ArrayList<>();
    for (Host host : wanted) {
      int stopped = stops(fault) && !isDown(host) ? 1 : 0;
      boolean needsRoom =
          stopped == 1 || (stops(fault) && stoppedUntil.getOrDefault(host, 0L) < end(fault));
      int harmed = FaultSpec.destroysData(fault.kind()) && !damaged.contains(host) ? 1 : 0;
      if ((!needsRoom || mayStop >= stopped) && (harmed == 0 || mayDamage > 0)) {
        mayStop -= stopped;
        mayDamage -= harmed;
        admitted.add(host);
      }
    }
    return admitted;
  }

  void struck(FaultSpec fault, List<Host> hosts) {
    if (FaultSpec.destroysData(fault.kind())) {
      damaged.addAll(hosts);
    }
    if (stops(fault)) {
      hosts.forEach(host -> stoppedUntil.merge(host, end(fault), Math::max));
    }
  }

  private static boolean stops(FaultSpec fault) {
    return FaultSpec.isCrash(fault.kind()) || fault.kind() == Fault.Kind.PAUSE;
  }

  private static long end(FaultSpec fault) {
    return Nanos.plus(fault.start(), fault.length());
  }

  private static boolean isDown(Host host) {
    return !host.hasFinished && (!host.isUp() || host.isPaused());
  }
}

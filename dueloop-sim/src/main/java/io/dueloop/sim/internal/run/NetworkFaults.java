package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.Strength;
import io.dueloop.sim.internal.net.Impairment;
import io.dueloop.sim.internal.net.Node;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What each fault of the links does to the network. */
final class NetworkFaults {
  private NetworkFaults() {}

  /** Returns what ends it. */
  static Runnable begin(Run run, FaultSpec fault) {
    Set<Node> group = nodes(run, fault.hosts());
    return switch (fault.kind()) {
      case PARTITION -> impair(run, new Impairment(Impairment.Effect.CUT, group, 0));
      case ONE_WAY -> impair(run, new Impairment(Impairment.Effect.CUT_OUTBOUND, group, 0));
      case SLOW ->
          impair(
              run,
              new Impairment(Impairment.Effect.DELAY, group, Strength.delayNanos(run.seed, fault)));
      case LOSS ->
          impair(
              run,
              new Impairment(Impairment.Effect.LOSS, group, Strength.lossPercent(run.seed, fault)));
      case RESET -> {
        run.network.resetConnections(group);
        yield () -> {};
      }
      case HANG_UP -> {
        run.network.hangUpConnections(group);
        yield () -> {};
      }
      case STALL -> () -> {}; // SCAFFOLD
      default -> throw new IllegalArgumentException(fault + " is no fault of the network.");
    };
  }

  /** Gives a host that has just crashed another address. */
  static void readdress(Host host) {
    // SCAFFOLD
  }

  private static Set<Node> nodes(Run run, List<String> names) {
    return names.stream()
        .map(name -> run.host(name).node)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private static Runnable impair(Run run, Impairment impairment) {
    run.network.impair(impairment);
    return () -> run.network.heal(impairment);
  }
}

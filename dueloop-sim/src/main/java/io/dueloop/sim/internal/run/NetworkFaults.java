package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.sim.internal.fault.Strength;
import io.dueloop.sim.internal.net.Impairment;
import io.dueloop.sim.internal.net.LinkSet;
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
    LinkSet links = new LinkSet(nodes(run, fault.hosts()), nodes(run, fault.farSide()));
    return switch (fault.kind()) {
      case PARTITION -> impair(run, new Impairment(Impairment.Effect.CUT, links, 0));
      case ONE_WAY -> impair(run, new Impairment(Impairment.Effect.CUT_OUTBOUND, links, 0));
      case SLOW ->
          impair(
              run,
              new Impairment(Impairment.Effect.DELAY, links, Strength.delayNanos(run.seed, fault)));
      case LOSS ->
          impair(
              run,
              new Impairment(Impairment.Effect.LOSS, links, Strength.lossPercent(run.seed, fault)));
      case RESET -> {
        run.network.resetConnections(links);
        yield () -> {};
      }
      case HANG_UP -> {
        run.network.hangUpConnections(links);
        yield () -> {};
      }
      case STALL -> run.network.stall(links, Strength.draws(run.seed, fault));
      default -> throw new IllegalArgumentException(fault + " is no fault of the network.");
    };
  }

  /** Gives a host that has just crashed another address. */
  static void readdress(Host host) {
    host.node.readdress();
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

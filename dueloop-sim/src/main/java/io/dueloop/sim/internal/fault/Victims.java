package io.dueloop.sim.internal.fault;

import io.dueloop.sim.Fault;
import io.dueloop.sim.internal.events.Draws;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Chooses whom the faults of one run strike. In some runs a fault of the network always parts its
 * hosts from all the others. In the rest it often strikes only some links, so that hosts disagree
 * about who is reachable.
 */
final class Victims {
  /** The two sides of a fault, as in {@link FaultSpec}. */
  record Sides(List<String> hosts, List<String> farSide) {
    Sides {
      hosts = hosts.stream().sorted().toList();
      farSide = farSide.stream().sorted().toList();
    }

    static Sides of(List<String> hosts) {
      return new Sides(hosts, List.of());
    }
  }

  private final Draws draws;
  private final List<FaultTarget> hosts;
  final List<String> servers;

  /** How many of four faults of the network spare some links. */
  private final long partial;

  Victims(Draws draws, List<FaultTarget> hosts) {
    this.draws = draws;
    this.hosts = hosts;
    servers = hosts.stream().filter(host -> !host.isClient()).map(FaultTarget::name).toList();
    partial = hosts.size() < 3 ? 0 : draws.pick(List.of(0, 1, 2, 4));
  }

  /** All who can suffer that kind. */
  List<String> of(Fault.Kind kind) {
    return hosts.stream().filter(host -> host.canSuffer(kind)).map(FaultTarget::name).toList();
  }

  /**
   * Mostly one host, and else up to half of them. A crash or a fault of the disks may strike up to
   * all, since replicas share their power, their make of disk and what they write.
   */
  Sides any(Fault.Kind kind) {
    List<String> order = shuffled(of(kind));
    if (sparesLinks(kind)) {
      return someLinksOf(servers.isEmpty() || draws.oneIn(4) ? order.get(0) : draws.pick(servers));
    }
    int most = FaultSpec.mayLoseState(kind) ? order.size() : (order.size() + 1) / 2;
    return Sides.of(order.subList(0, draws.oneIn(4) ? (int) draws.between(1, most) : 1));
  }

  /** That host, which can suffer the kind. */
  Sides around(String host, Fault.Kind kind) {
    return sparesLinks(kind) ? someLinksOf(host) : Sides.of(List.of(host));
  }

  /**
   * Perhaps one of the links of a server that is cut off from all its peers, to stay cut when the
   * rest heal. That leaves a bridge to a host that has missed something.
   */
  Optional<Sides> lastToHeal(Sides cut) {
    List<String> peers = new ArrayList<>(servers);
    boolean isolates =
        cut.hosts().size() == 1
            && peers.remove(cut.hosts().get(0))
            && (cut.farSide().isEmpty() || cut.farSide().containsAll(peers));
    return isolates && peers.size() > 1 && draws.below(8) < partial
        ? Optional.of(new Sides(cut.hosts(), List.of(draws.pick(peers))))
        : Optional.empty();
  }

  private boolean sparesLinks(Fault.Kind kind) {
    return !FaultSpec.strikesHosts(kind) && draws.below(4) < partial;
  }

  private Sides someLinksOf(String host) {
    List<String> peers = shuffled(servers);
    boolean isServer = peers.remove(host);
    List<String> near = new ArrayList<>(List.of(host));
    List<String> far;
    long shape = isServer && !peers.isEmpty() ? draws.below(3) : -1;
    if (shape == 0) {
      far = peers; // Its clients still reach it, and may be told what is out of date.
    } else if (shape == 1 && peers.size() > 1) {
      // A bridge: the first peer sees both sides, which do not see each other.
      int middle = (peers.size() + 1) / 2;
      near.addAll(peers.subList(1, middle));
      far = peers.subList(middle, peers.size());
    } else {
      List<String> anyone = shuffled(of(Fault.Kind.PARTITION));
      anyone.remove(host);
      far = (peers.isEmpty() || draws.oneIn(2) ? anyone : peers).subList(0, 1);
    }
    return draws.oneIn(3) ? new Sides(far, near) : new Sides(near, far);
  }

  /**
   * The cuts that leave each server only its neighbours in a ring. Each then sees a majority, and
   * no two see the same. There are none with fewer than four servers, or in a run that spares no
   * links.
   */
  List<Sides> ring() {
    List<String> ring = shuffled(servers);
    int reach = Math.max(1, (ring.size() + 2) / 4);
    List<Sides> cuts = new ArrayList<>();
    for (int i = 0;
        partial > 0 && i + reach + 1 < Math.min(ring.size(), ring.size() + i - reach);
        i++) {
      List<String> far =
          ring.subList(i + reach + 1, Math.min(ring.size(), ring.size() + i - reach));
      cuts.add(new Sides(List.of(ring.get(i)), far));
    }
    return cuts;
  }

  List<String> shuffled(List<String> names) {
    List<String> order = new ArrayList<>(names);
    draws.shuffle(order);
    return order;
  }
}

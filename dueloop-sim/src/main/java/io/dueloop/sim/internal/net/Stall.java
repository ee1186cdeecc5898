package io.dueloop.sim.internal.net;

import io.dueloop.sim.internal.events.Draws;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One fault that holds up one connection or datagram. It takes something that is on its way when it
 * begins, since a fault is often aimed at what a host has just sent. If there is nothing, it takes
 * one of the next few things that are sent.
 */
final class Stall {
  /** A datagram, or one direction of a connection. */
  interface Traffic {
    Link link();

    boolean isHeld();

    /** Logs what is held, and returns what lets it go on. */
    Runnable hold(Draws draws);
  }

  private static final int MOST_SKIPPED = 3;

  /** A connect that is held delivers nothing late, so most stalls wait for bytes. */
  private static final int TAKES_CONNECTS_ONE_IN = 8;

  private final LinkSet links;
  private final Draws draws;
  private final boolean takesConnects;
  private long toSkip;

  /** Null until it holds something. */
  private @Nullable Runnable release;

  Stall(LinkSet links, Draws draws, List<Traffic> onItsWay) {
    this.links = links;
    this.draws = draws;
    takesConnects = draws.oneIn(TAKES_CONNECTS_ONE_IN);
    toSkip = draws.oneIn(2) ? 0 : draws.between(0, MOST_SKIPPED);
    List<Traffic> choices = onItsWay.stream().filter(this::canHold).toList();
    if (!choices.isEmpty()) {
      release = draws.pick(choices).hold(draws);
    }
  }

  private boolean canHold(Traffic traffic) {
    return !traffic.isHeld() && links.joins(traffic.link().from, traffic.link().to);
  }

  /** It has just been sent. */
  void offer(Traffic traffic, boolean isConnect) {
    if (release == null && (takesConnects || !isConnect) && canHold(traffic) && toSkip-- == 0) {
      release = traffic.hold(draws);
    }
  }

  void end() {
    if (release != null) {
      release.run();
    }
  }
}

package io.dueloop.sim.internal.net;

import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.Message;

/** One copy of a datagram on its way. It is lost if the link is cut when it would arrive. */
final class DatagramFlight extends Event implements Stall.Traffic {
  private final Link link;
  private final int port;
  private final byte[] bytes;
  private final Message.Packet trace;
  private final Runnable arrival;
  private final long due;
  private boolean held;

  DatagramFlight(Link link, int port, byte[] bytes, Message.Packet trace, Runnable arrival) {
    this.link = link;
    this.port = port;
    this.bytes = bytes;
    this.trace = trace;
    this.arrival = arrival;
    due = link.network.events.now() + link.latency();
  }

  void launch() {
    link.network.events.schedule(this, due);
    link.network.datagrams.add(this);
    link.network.offerToStalls(this, /* isConnect= */ false);
  }

  @Override
  protected void fire() {
    link.network.datagrams.remove(this);
    if (link.isCut()) {
      trace.lose();
    } else {
      arrival.run();
    }
  }

  @Override
  public Link link() {
    return link;
  }

  @Override
  public boolean isHeld() {
    return held;
  }

  @Override
  public Runnable hold(Draws draws) {
    Network network = link.network;
    network.eventLog.addBytes(
        link.from.name(), "has a datagram held up for", link.to.name(), port, bytes);
    held = true;
    trace.hold();
    network.events.cancel(this);
    return () -> {
      held = false;
      network.events.schedule(this, due);
    };
  }
}

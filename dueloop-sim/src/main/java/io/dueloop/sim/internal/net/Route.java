package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.events.Message;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * One direction of a TCP connection: its packets arrive in order, and none is lost. While the link
 * is cut they are held, and after 15 minutes of that the sender gives up.
 */
final class Route extends Event {
  private static final long LONGEST_HOLD_NANOS = MINUTES.toNanos(15);
  private static final long NOT_HELD = -1;

  private record Packet(long time, Runnable arrival, Message.Packet trace) {}

  final Link link;
  private final EventQueue events;
  private final Runnable giveUp;
  private final Deque<Packet> packets = new ArrayDeque<>(2);
  private long lastArrival;
  private long heldSince = NOT_HELD;

  Route(Link link, Runnable giveUp) {
    this.link = link;
    this.events = link.network.events;
    this.giveUp = giveUp;
  }

  void send(Message message, Runnable arrival) {
    send(message, arrival, 0);
  }

  /** The packet arrives at least {@code gap} after the one before it. */
  void send(Message message, Runnable arrival, long gap) {
    lastArrival = Math.max(lastArrival + gap, events.now() + link.streamLatency());
    Message.Packet trace = message.depart();
    if (heldSince != NOT_HELD && link.isCut()) {
      trace.hold();
    }
    packets.add(new Packet(lastArrival, arrival, trace));
    if (packets.size() == 1) {
      events.schedule(this, lastArrival);
    }
  }

  @Override
  protected void fire() {
    for (Packet first; (first = packets.peek()) != null; ) {
      if (first.time > events.now()) {
        events.schedule(this, first.time);
        return;
      }
      if (link.isCut()) {
        hold();
        return;
      }
      endHold();
      packets.remove();
      first.trace.arrive();
      first.arrival.run();
    }
  }

  private void hold() {
    packets.forEach(packet -> packet.trace.hold());
    if (heldSince == NOT_HELD) {
      heldSince = events.now();
      link.from.log("cannot get through to", link.to, 0);
    }
    if (events.now() - heldSince >= LONGEST_HOLD_NANOS) {
      clear();
      giveUp.run();
    } else {
      link.network.held.add(this);
      events.schedule(this, heldSince + LONGEST_HOLD_NANOS);
    }
  }

  void retry() {
    if (!link.isCut()) {
      link.network.held.remove(this);
      events.schedule(this, events.now() + link.latency());
    }
  }

  private void endHold() {
    if (heldSince != NOT_HELD) {
      heldSince = NOT_HELD;
      link.network.held.remove(this);
    }
  }

  /** Loses what is on its way. */
  void clear() {
    packets.forEach(packet -> packet.trace.lose());
    packets.clear();
    endHold();
    events.cancel(this);
  }
}

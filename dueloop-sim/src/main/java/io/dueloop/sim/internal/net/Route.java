package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.events.Message;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The wire under one direction of a TCP connection. Its packets keep their order. One is lost if
 * the link is cut when it leaves, or when it would arrive. While the route is held, they queue up.
 */
final class Route extends Event {
  /**
   * Packets that were held arrive with their pauses shrunk by this much, and not all at once. So a
   * program may act on a late request before it hears of the reset behind it.
   */
  private static final int DRAIN_SPEED_UP = 256;

  private static final long LONGEST_DRAIN_NANOS = MILLISECONDS.toNanos(2);

  /** Hears of its own fate. */
  interface Packet {
    void arrive();

    void lose();

    void hold();
  }

  private record Flight(long time, boolean leftWhileCut, Packet packet) {}

  /** A packet that nobody sends again. */
  private record Single(Message.Packet trace, Runnable arrival, Runnable loss) implements Packet {
    @Override
    public void arrive() {
      trace.arrive();
      arrival.run();
    }

    @Override
    public void lose() {
      trace.lose();
      loss.run();
    }

    @Override
    public void hold() {
      trace.hold();
    }
  }

  final Link link;
  private final EventQueue events;
  private final Deque<Flight> flights = new ArrayDeque<>(2);
  private long lastArrival;
  private int holds;

  Route(Link link) {
    this.link = link;
    this.events = link.network.events;
  }

  void sendOnce(Message message, Runnable arrival, Runnable loss) {
    send(new Single(message.depart(), arrival, loss), 0);
  }

  /** The packet arrives at least {@code gap} after the one before it. */
  void send(Packet packet, long gap) {
    lastArrival = Math.max(lastArrival + gap, events.now() + link.streamLatency());
    flights.add(new Flight(lastArrival, link.isCut(), packet));
    if (isHeld()) {
      packet.hold();
    } else if (flights.size() == 1) {
      events.schedule(this, lastArrival);
    }
  }

  boolean isHeld() {
    return holds > 0;
  }

  /** Nothing arrives until each hold has had its {@link #release}. */
  void hold() {
    holds++;
    events.cancel(this);
    flights.forEach(flight -> flight.packet.hold());
  }

  void release() {
    if (--holds > 0 || flights.isEmpty()) {
      return;
    }
    long first = flights.element().time;
    for (int left = flights.size(); left > 0; left--) {
      Flight held = flights.remove();
      long pause = Math.min((held.time - first) / DRAIN_SPEED_UP, LONGEST_DRAIN_NANOS);
      lastArrival = Math.max(held.time, events.now() + pause);
      flights.add(new Flight(lastArrival, held.leftWhileCut, held.packet));
    }
    events.schedule(this, flights.element().time);
  }

  boolean isEmpty() {
    return flights.isEmpty();
  }

  @Override
  protected void fire() {
    for (Flight first; (first = flights.peek()) != null; ) {
      if (first.time > events.now()) {
        events.schedule(this, first.time);
        return;
      }
      flights.remove();
      if (first.leftWhileCut || link.isCut()) {
        first.packet.lose();
      } else {
        first.packet.arrive();
      }
    }
  }

  /** Loses what is on its way. */
  void clear() {
    flights.forEach(flight -> flight.packet.lose());
    flights.clear();
    events.cancel(this);
  }
}

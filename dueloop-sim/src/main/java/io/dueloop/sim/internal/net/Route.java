package io.dueloop.sim.internal.net;

import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.events.Message;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The wire under one direction of a TCP connection. Its packets keep their order. One is lost if
 * the link is cut when it leaves, or when it would arrive.
 */
final class Route extends Event {
  /** Hears of its own fate. */
  interface Packet {
    void arrive();

    void lose();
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
  }

  final Link link;
  private final EventQueue events;
  private final Deque<Flight> flights = new ArrayDeque<>(2);
  private long lastArrival;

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
    if (flights.size() == 1) {
      events.schedule(this, lastArrival);
    }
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

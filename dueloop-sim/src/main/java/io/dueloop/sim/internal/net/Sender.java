package io.dueloop.sim.internal.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.EventQueue;
import io.dueloop.sim.internal.events.Message;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a TCP connection, from the send buffer to the peer's acknowledgement. What it is
 * given arrives once and in order, unless the connection fails.
 *
 * <p>Nothing is timed until a segment or an acknowledgement is lost or held. The sender is then
 * <em>stalled</em>: it sends no more than its congestion window, and from its first time-outs on
 * only repeats its oldest segment, ever more seldom, until that is acknowledged or it gives up.
 */
final class Sender extends Event {
  /** The bytes in a full packet on Ethernet. */
  private static final int PACKET_BYTES = 1448;

  /** The congestion window of a connection that is new, or has been idle. */
  private static final int FIRST_WINDOW_PACKETS = 10;

  /** What Linux's {@code tcp_retries2} of 15 comes to. */
  private static final long PATIENCE_NANOS = MILLISECONDS.toNanos(924_600);

  /** The same for a socket that has been closed, which gets 8 retries. */
  private static final long ORPHAN_PATIENCE_NANOS = MILLISECONDS.toNanos(102_200);

  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  /** What a segment means to the peer. */
  enum Kind {
    ACCEPTANCE,
    BYTES,
    END
  }

  private final class Segment implements Route.Packet {
    final Kind kind;
    final Message message;
    final Message.Packet trace;
    final ByteBuffer bytes;
    final long gap;
    int size;
    long number;
    boolean onTheWire;
    boolean arrived;
    boolean discarded;

    Segment(Kind kind, Message message, ByteBuffer bytes, long gap) {
      this.kind = kind;
      this.message = message;
      this.bytes = bytes;
      this.gap = gap;
      trace = message.depart();
      size = bytes.remaining();
    }

    Segment takeFirst(int count) {
      ByteBuffer first = bytes.slice(bytes.position(), count);
      bytes.position(bytes.position() + count);
      size -= count;
      return new Segment(kind, message, first, gap);
    }

    void launch() {
      onTheWire = true;
      route.send(this, gap);
    }

    void discard() {
      discarded = true;
      trace.lose();
    }

    @Override
    public void arrive() {
      onTheWire = false;
      if (!discarded) {
        segmentArrives(this);
      }
    }

    @Override
    public void lose() {
      onTheWire = false;
      if (stopped && !arrived) {
        discard();
      } else if (!discarded) {
        hold();
      }
    }

    @Override
    public void hold() {
      if (!arrived) {
        trace.hold();
      }
      stall();
    }
  }

  private final TcpEndpoint owner;
  private final Route route;
  private final Link link;
  private final Link back;
  private final EventQueue events;
  private final Deque<Segment> unsent = new ArrayDeque<>(2);
  private final Deque<Segment> unacknowledged = new ArrayDeque<>(2);

  /** The tail of {@link #unacknowledged} that the peer has not been given. */
  private final Deque<Segment> undelivered = new ArrayDeque<>(2);

  private long segmentsSent;
  private long segmentsDelivered;
  private long bytesWritten;
  private long bytesSent;
  private long bytesAcknowledged;

  /** When a segment last left, or first had to wait for room. */
  private long lastSent;

  /** How far into the stream the peer has room, as last heard. */
  private long windowEnd;

  /** Null unless it is stalled. */
  private @Nullable Backoff backoff;

  /** While it is stalled: the bytes that may be in flight, and the time-outs that end new ones. */
  private long congestionWindow;

  private int timeOutsUntilSilent;
  private boolean stopped;

  Sender(TcpEndpoint owner, Route route) {
    this.owner = owner;
    this.route = route;
    link = route.link;
    back = link.reverse();
    events = link.network.events;
  }

  void send(Kind kind, Message message) {
    add(new Segment(kind, message, NO_BYTES, 0));
  }

  /** They arrive at least {@code gap} after the bytes before them. */
  void send(Message message, ByteBuffer bytes, long gap) {
    add(new Segment(Kind.BYTES, message, bytes, gap));
  }

  private void add(Segment segment) {
    if (isIdle()) {
      lastSent = events.now();
    }
    bytesWritten += segment.size;
    unsent.add(segment);
    transmit();
  }

  /** The peer has room for the stream up to here. */
  void openWindow(long end) {
    windowEnd = Math.max(windowEnd, end);
  }

  private void transmit() {
    for (Segment next; (next = unsent.peek()) != null; ) {
      long room = room();
      if (next.size > room && room < PACKET_BYTES) {
        return;
      }
      Segment segment = next.size > room ? next.takeFirst((int) room) : unsent.remove();
      segment.number = segmentsSent++;
      bytesSent += segment.size;
      lastSent = events.now();
      unacknowledged.add(segment);
      undelivered.add(segment);
      segment.launch();
    }
  }

  /** How many more bytes may go. If it is negative, not even the end of the stream may. */
  private long room() {
    long room = windowEnd - bytesSent;
    if (room > 0 && backoff == null && (link.isCut() || back.isCut())) {
      beginStall(events.now());
    }
    if (backoff == null) {
      return room;
    }
    if (backoff.tries() >= timeOutsUntilSilent
        || unacknowledged.size() >= congestionWindow / PACKET_BYTES) {
      return -1;
    }
    return Math.min(room, congestionWindow - (bytesSent - bytesAcknowledged));
  }

  /** It grows with what has been acknowledged, and shrinks again in idle times. The seed picks. */
  private long drawCongestionWindow() {
    long first = FIRST_WINDOW_PACKETS * PACKET_BYTES;
    if (link.from == link.to) {
      return Integer.MAX_VALUE; // Ten of loopback's packets are more than any window.
    }
    return link.timers.oneIn(2) ? first : first + bytesAcknowledged;
  }

  /** At the other node. */
  private void segmentArrives(Segment segment) {
    if (!owner.peerAdmits(/* bringsNewBytes= */ segment.size > 0 && !segment.arrived)) {
      if (!segment.arrived) {
        segment.trace.arrive();
      }
      return;
    }
    segment.arrived = true;
    for (Segment first;
        (first = undelivered.peek()) != null && first.arrived && !first.discarded; ) {
      undelivered.remove();
      segmentsDelivered = first.number + 1;
      first.trace.arrive();
      owner.deliver(first.kind, first.bytes);
    }
    acknowledge(/* showsAGap= */ segment.number >= segmentsDelivered);
  }

  /**
   * At the other node, which tells what it has got and how much room it has. That takes an event
   * only where the time that it takes could show.
   */
  void acknowledge(boolean showsAGap) {
    long delivered = segmentsDelivered;
    long end = owner.peersWindowEnd();
    if (back.isCut()) {
      stallIfUnacknowledged(delivered);
    } else if (back.isSlowed() || owner.hasSmallSendBuffer()) {
      back.carry(
          () -> acknowledged(delivered, end, showsAGap), () -> stallIfUnacknowledged(delivered));
    } else {
      acknowledged(delivered, end, showsAGap);
    }
  }

  /** At the other node, whose program has read. That is worth an event only to one who waits. */
  void offerRoom() {
    if (!unsent.isEmpty()) {
      acknowledge(false);
    } else if (!back.isCut()) {
      openWindow(owner.peersWindowEnd());
    }
  }

  private void stallIfUnacknowledged(long delivered) {
    if (!unacknowledged.isEmpty() && unacknowledged.element().number < delivered) {
      stall();
    }
    owner.review();
  }

  private void acknowledged(long delivered, long end, boolean showsAGap) {
    if (stopped) {
      return;
    }
    boolean isNews = showsAGap;
    while (!unacknowledged.isEmpty() && unacknowledged.element().number < delivered) {
      bytesAcknowledged += unacknowledged.remove().size;
      isNews = true;
    }
    openWindow(end);
    if (backoff != null && (isNews || unacknowledged.isEmpty())) {
      endStall();
      unacknowledged.stream().filter(segment -> !segment.onTheWire).forEach(Segment::launch);
      if (route.isHeld()) {
        stall();
      }
    }
    transmit();
    owner.acknowledged();
  }

  /** Something that it has sent will get no answer. */
  void stall() {
    if (backoff == null && !stopped && !unacknowledged.isEmpty()) {
      beginStall(Math.max(lastSent, events.now() - link.usualLatency()));
    }
  }

  /** The first try is Linux's tail loss probe, after which new segments may or may not go on. */
  private void beginStall(long since) {
    backoff = Backoff.ofConnection(link, since, 2);
    congestionWindow = drawCongestionWindow();
    timeOutsUntilSilent = (int) link.timers.between(1, 2);
    events.schedule(this, backoff.due());
    owner.log("cannot get through to");
  }

  private void endStall() {
    backoff = null;
    events.cancel(this);
  }

  @Override
  protected void fire() {
    Segment oldest = unacknowledged.peek();
    if (backoff == null || oldest == null) {
      endStall();
      transmit();
      owner.review();
    } else if (events.now() - backoff.start()
        >= (owner.isClosed() ? ORPHAN_PATIENCE_NANOS : PATIENCE_NANOS)) {
      owner.timeOut();
    } else {
      backoff.advance();
      events.schedule(this, backoff.due());
      oldest.launch();
    }
  }

  /** Out of turn, because the peer has asked again. */
  void repeatOldest() {
    Segment oldest = unacknowledged.peek();
    if (oldest != null && !oldest.onTheWire) {
      oldest.launch();
    }
  }

  /** The whole of the oldest write that has bytes on the wire, if any has. */
  @SuppressWarnings("ByteBufferBackingArray") // Each write has an array of its own.
  byte @Nullable [] oldestWriteOnTheWire() {
    for (Segment segment : undelivered) {
      if (segment.size > 0 && segment.onTheWire && !segment.arrived) {
        return segment.bytes.array();
      }
    }
    return null;
  }

  /** The bytes that take up the send buffer. */
  long buffered() {
    return bytesWritten - bytesAcknowledged;
  }

  long lastSent() {
    return lastSent;
  }

  boolean isIdle() {
    return unsent.isEmpty() && unacknowledged.isEmpty();
  }

  boolean isStalled() {
    return backoff != null;
  }

  boolean isStopped() {
    return stopped;
  }

  boolean isBehindFullWindow() {
    return !unsent.isEmpty() && unacknowledged.isEmpty();
  }

  boolean hasMissedAWindowUpdate() {
    return windowEnd < owner.peersWindowEnd();
  }

  /** Sends nothing more. Only what the congestion window has let out still arrives. */
  void stop() {
    if (stopped) {
      return;
    }
    stopped = true;
    long allowed = undelivered.isEmpty() ? 0 : drawCongestionWindow();
    for (Segment segment : undelivered) {
      if (allowed <= 0 || !(segment.onTheWire || segment.arrived)) {
        segment.discard();
        allowed = 0;
      } else if (segment.size > allowed) {
        segment.bytes.limit(segment.bytes.position() + (int) allowed);
      }
      allowed -= segment.size;
    }
    emptyBuffer();
  }

  /** Loses all that the peer has not been given, even what is on the wire. */
  void clear() {
    undelivered.forEach(Segment::discard);
    undelivered.clear();
    emptyBuffer();
    route.clear();
  }

  private void emptyBuffer() {
    unsent.forEach(Segment::discard);
    unsent.clear();
    unacknowledged.clear();
    bytesSent = bytesWritten;
    bytesAcknowledged = bytesWritten;
    endStall();
  }
}

package io.dueloop.sim.internal.events;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What became of something that a host sent. A split write or a repeated datagram travels as more
 * than one packet. None of this is part of the digest.
 */
public final class Message {
  /** Stands for every message of a run that is not recorded, and keeps nothing. */
  static final Message UNRECORDED = new Message(null);

  private static final Packet UNRECORDED_PACKET = new Packet(null);

  public enum Fate {
    ON_ITS_WAY,
    ARRIVED,
    LOST
  }

  /** It is on its way, and may be held, until it arrives or is lost. The verdict freezes it. */
  public static final class Packet {
    private final @Nullable EventLog eventLog;
    private final long departure;
    private long end;
    private boolean held;
    private Fate fate = Fate.ON_ITS_WAY;

    private Packet(@Nullable EventLog eventLog) {
      this.eventLog = eventLog;
      departure = eventLog == null ? 0 : eventLog.now();
      end = departure;
    }

    public void hold() {
      if (eventLog != null && eventLog.isOpen()) {
        held = true;
      }
    }

    public void arrive() {
      finish(Fate.ARRIVED);
    }

    public void lose() {
      finish(Fate.LOST);
    }

    private void finish(Fate how) {
      if (eventLog != null && eventLog.isOpen()) {
        fate = how;
        end = eventLog.now();
      }
    }

    public long departure() {
      return departure;
    }

    /** When it met its fate. While it is on its way, its departure. */
    public long end() {
      return end;
    }

    public boolean wasHeld() {
      return held;
    }

    public Fate fate() {
      return fate;
    }
  }

  private final @Nullable EventLog eventLog;
  private final List<Packet> packets = new ArrayList<>(1);

  Message(@Nullable EventLog eventLog) {
    this.eventLog = eventLog;
  }

  /** Puts one more packet on its way. */
  public Packet depart() {
    if (eventLog == null) {
      return UNRECORDED_PACKET;
    }
    Packet packet = new Packet(eventLog);
    packets.add(packet);
    return packet;
  }

  public List<Packet> packets() {
    return List.copyOf(packets);
  }
}

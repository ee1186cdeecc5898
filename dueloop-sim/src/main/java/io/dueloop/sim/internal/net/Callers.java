package io.dueloop.sim.internal.net;

import java.net.DatagramPacket;

/** The simulated threads that call a process's sockets. With these, a socket may block. */
public interface Callers {
  /** The host's steady clock. */
  long nanoTime();

  /** Whether the program takes the calling thread for a virtual one. */
  boolean looksVirtual();

  /** The caller has looked and found nothing. If it keeps doing so, others get to run. */
  void polled();

  /** How many bytes the packet can take, which it keeps apart from its length, and hides. */
  int roomIn(DatagramPacket packet);

  /** Sets the packet's length, and leaves its room as it is. */
  void setReceived(DatagramPacket packet, int length);
}

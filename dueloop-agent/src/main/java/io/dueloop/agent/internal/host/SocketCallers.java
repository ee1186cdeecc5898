package io.dueloop.agent.internal.host;

import io.dueloop.LoopClock;
import io.dueloop.agent.internal.hook.Preemption;
import io.dueloop.agent.internal.hook.SocketHooks;
import io.dueloop.agent.internal.hook.ThreadHooks;
import io.dueloop.sim.internal.net.Callers;
import java.net.DatagramPacket;

/** Tells a boot's sockets what only the hooks know. */
record SocketCallers(LoopClock clock) implements Callers {
  @Override
  public long nanoTime() {
    return clock.nanos();
  }

  @Override
  public boolean looksVirtual() {
    return ThreadHooks.currentThread().isVirtual();
  }

  @Override
  public void polled() {
    Preemption.countSpin();
  }

  @Override
  public int roomIn(DatagramPacket packet) {
    return SocketHooks.roomIn(packet);
  }

  @Override
  public void setReceived(DatagramPacket packet, int length) {
    SocketHooks.setReceived(packet, length);
  }
}

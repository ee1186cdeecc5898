package io.dueloop.sim.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.util.concurrent.locks.ReentrantLock;

/** The writes to a stream. One that blocks goes on to its last byte, while the others wait. */
final class Writes {
  interface Attempt {
    /** Takes as many bytes as there is room for. */
    int writeSome(ByteBuffer data) throws IOException;
  }

  private final SocketStack stack;
  private final Selectable channel;
  private final Attempt attempt;
  private final ReentrantLock turn = new ReentrantLock();

  Writes(SocketStack stack, Selectable channel, Attempt attempt) {
    this.stack = stack;
    this.channel = channel;
    this.attempt = attempt;
  }

  int write(ByteBuffer data, boolean blocking) throws IOException {
    if (!blocking) {
      return stack.counted(attempt.writeSome(data));
    }
    turn.lock();
    try {
      if (!channel.isOpen()) {
        throw new ClosedChannelException();
      }
      int count = attempt.writeSome(data);
      while (data.hasRemaining()) {
        new Wait(stack.callers(), 0).untilReady(channel, SelectionKey.OP_WRITE, "Write");
        count += attempt.writeSome(data);
      }
      return count;
    } finally {
      turn.unlock();
    }
  }
}

package io.dueloop.netty;

import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;

/**
 * Makes a wait in Netty heed an interrupt. A native transport would not notice one, and NIO's may
 * clear the flag. Interrupting a thread closes the interruptible channel that it is in, though.
 */
final class InterruptAlarm extends AbstractInterruptibleChannel {
  private final Runnable wakeUp;

  InterruptAlarm(Runnable wakeUp) {
    this.wakeUp = wakeUp;
  }

  void around(Runnable wait) {
    begin();
    try {
      wait.run();
    } finally {
      try {
        end(true);
      } catch (AsynchronousCloseException interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  protected void implCloseChannel() {
    wakeUp.run();
  }
}

package io.dueloop.netty;

import io.netty.channel.IoHandler;
import org.jspecify.annotations.Nullable;

/**
 * Initializes a transport at its first use, which is on the loop and not where the loop was built,
 * and keeps io_uring on that thread. Whatever its factory says, io_uring's handler registers the
 * ring with the thread that initializes it, and the kernel answers any other with EINVAL.
 */
final class TransportThread {
  /** Whether only one thread may ever call the transport. */
  final boolean isFixed;

  private final IoHandler handler;
  private @Nullable Thread home;
  private boolean initialized;

  TransportThread(IoHandler handler) {
    this.handler = handler;
    isFixed = handler.getClass().getSimpleName().contains("IoUring");
  }

  /** Comes before each use of the transport, other than a wake-up. */
  void enter() {
    if (isFixed && home != Thread.currentThread()) {
      settleOn(Thread.currentThread());
    }
    if (!initialized) {
      handler.initialize();
      initialized = true;
    }
  }

  private void settleOn(Thread thread) {
    String name = handler.getClass().getSimpleName();
    if (home != null) {
      throw new IllegalStateException(
          name
              + " must stay on the thread that first ran it. Run and close this loop on one thread, or use NIO or epoll.");
    }
    if (thread.getClass().getName().equals("java.lang.VirtualThread")) {
      throw new IllegalStateException(
          name
              + " cannot run on a virtual thread. Run this loop on a platform thread, or use NIO or epoll.");
    }
    home = thread;
  }
}

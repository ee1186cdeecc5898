package io.dueloop.net;

import io.dueloop.Handle;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.socket.Handles;
import io.dueloop.internal.wait.WaitQueue;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that wait for one direction of a {@link UdpSocket}, in their order of arrival. The
 * socket is watched only while there are any.
 *
 * <p>A poll does not say how many datagrams there are. So each wakes one task, and two more for
 * each that has succeeded since the poll before. A burst is then served in a few iterations, and
 * the wake-ups are in proportion to the datagrams, however many tasks wait. If a woken task is
 * cancelled, the socket is still ready at the next poll.
 */
final class DatagramWaiters {
  /** A receive or a send that does not wait. */
  interface Attempt {
    /** Returns the other end's address, or null if the socket is not ready. */
    @Nullable InetSocketAddress run() throws IOException;
  }

  private final WaitQueue waiters = new WaitQueue();
  private final Function<Runnable, Handle> watch;
  private @Nullable Handle watching;
  private int served;

  DatagramWaiters(Function<Runnable, Handle> watch) {
    this.watch = watch;
  }

  /** Suspends, and repeats the attempt whenever it is woken, until that succeeds or throws. */
  InetSocketAddress retry(Attempt attempt) throws IOException {
    if (waiters.isEmpty()) {
      watching = watch.apply(InternalCallback.of(this::wakeSome));
    }
    WaitQueue.Entry place = waiters.enqueue();
    try {
      while (true) {
        place.awaitInPlace();
        InetSocketAddress other = attempt.run();
        if (other != null) {
          served++;
          return other;
        }
      }
    } finally {
      place.leave();
      if (waiters.isEmpty()) {
        Handles.cancelAll(watching);
      }
    }
  }

  private void wakeSome() {
    for (int left = 1 + 2 * served; left > 0 && waiters.wakeOne(); left--) {}
    served = 0;
  }

  void wakeAll() {
    waiters.wakeAll();
  }

  boolean hasWaiters() {
    return !waiters.isEmpty();
  }
}

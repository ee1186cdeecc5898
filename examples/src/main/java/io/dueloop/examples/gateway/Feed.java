package io.dueloop.examples.gateway;

import io.dueloop.EventLoop;
import io.dueloop.http.WebSocket;
import io.dueloop.sync.SharedQueue;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/**
 * Sends news to WebSockets on any loop. A reader that falls 1,000 messages behind is dropped, not
 * waited for.
 */
final class Feed {
  static final int MOST_UNSENT = 1_000;

  private record Reader(EventLoop loop, WebSocket socket, SharedQueue<String> unsent) {}

  private final Set<Reader> readers = new CopyOnWriteArraySet<>();
  private final Counter dropped;

  Feed(MeterRegistry meters) {
    meters.gauge("gateway.feed.readers", readers, Set::size);
    dropped = meters.counter("gateway.feed.dropped");
  }

  /** From any thread. It never waits. */
  void publish(String news) {
    readers.forEach(reader -> offer(reader, news));
  }

  private void offer(Reader reader, String news) {
    if (!reader.unsent.offer(news) && readers.remove(reader)) {
      dropped.increment();
      reader.loop.execute(() -> reader.socket.close(1008, "Too slow"));
    }
  }

  /** Suspends until the socket has closed. */
  void serve(WebSocket socket) throws IOException {
    Reader reader = new Reader(EventLoop.current(), socket, new SharedQueue<>(MOST_UNSENT));
    Task<?> sender = Async.spawn("feed", () -> send(reader));
    readers.add(reader);
    try {
      while (socket.receive() != null) {} // Readers have nothing to say but goodbye.
    } finally {
      readers.remove(reader);
      sender.cancel();
    }
  }

  private static void send(Reader reader) {
    try {
      while (true) {
        reader.socket.send(reader.unsent.take());
      }
    } catch (IOException gone) {
      reader.socket.close();
    }
  }
}

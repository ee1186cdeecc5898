package io.dueloop.recipes.microraft;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.task.Async;
import io.microraft.RaftEndpoint;
import io.microraft.RaftNode;
import io.microraft.model.message.RaftMessage;
import io.microraft.transport.Transport;
import java.io.IOException;
import java.io.ObjectStreamException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Carries a node's messages, over one outgoing connection for each peer. MicroRaft repeats what
 * gets no answer, so a message that cannot be sent is dropped. Only the node's loop may call it.
 */
final class ConnectionTransport implements Transport {
  private static final int MOST_QUEUED = 64;
  private static final NetOptions OPTIONS =
      NetOptions.defaults().withConnectTimeout(Duration.ofSeconds(2));

  private final Map<RaftEndpoint, AsyncQueue<RaftMessage>> outboxes = new HashMap<>();
  private final Set<RaftEndpoint> connected = new HashSet<>();

  @Override
  public void send(RaftEndpoint target, RaftMessage message) {
    outboxes.computeIfAbsent(target, this::startSender).offer(message);
  }

  @Override
  public boolean isReachable(RaftEndpoint endpoint) {
    return connected.contains(endpoint);
  }

  private AsyncQueue<RaftMessage> startSender(RaftEndpoint target) {
    AsyncQueue<RaftMessage> outbox = new AsyncQueue<>(MOST_QUEUED);
    Async.spawn("raft to " + target.getId(), () -> sendAll((Member) target, outbox));
    return outbox;
  }

  private void sendAll(Member target, AsyncQueue<RaftMessage> outbox) throws IOException {
    while (true) {
      RaftMessage first = outbox.take();
      try (Connection peer = Net.connect(target.host(), target.port(), OPTIONS)) {
        connected.add(target);
        for (RaftMessage next = first; ; next = outbox.take()) {
          Frames.write(peer, next);
        }
      } catch (ObjectStreamException notSerializable) {
        throw notSerializable;
      } catch (IOException down) {
        connected.remove(target); // The next message connects again.
      }
    }
  }

  /** Gives the node all that a peer sends. A bad frame goes to the loop's exception handler. */
  static void receiveAll(Connection peer, RaftNode node) throws IOException {
    try {
      while (true) {
        node.handle(Frames.read(peer));
      }
    } catch (ObjectStreamException badFrame) {
      throw badFrame;
    } catch (IOException gone) {
      // The peer will connect again.
    }
  }
}

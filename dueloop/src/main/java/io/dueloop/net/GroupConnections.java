package io.dueloop.net;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.socket.Sockets;
import io.dueloop.internal.util.Require;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Deals a server's connections out to the loops of a group, where each then stays. */
final class GroupConnections implements ServerConnections {
  private record Share(EventLoop loop, LoopConnections connections) {}

  private final LoopAccess access;
  private final List<Share> shares = new ArrayList<>();
  private final Promise<@Nullable Void> emptied;
  private int turn;
  private boolean complete;

  GroupConnections(
      EventLoop home,
      LoopGroup group,
      NetOptions options,
      Function<LoopConnections.Accepted, Protocol> protocols) {
    access = LoopAccess.of(home);
    emptied = new Promise<>(home);
    for (EventLoop loop : Require.given(group, "group").loops()) {
      shares.add(new Share(loop, new LoopConnections(loop, options, protocols)));
    }
    CompletableFuture.allOf(
            shares.stream().map(GroupConnections::ended).toArray(CompletableFuture<?>[]::new))
        .whenComplete((nothing, cancelled) -> access.enqueueThreadsafe(this::allEnded));
  }

  /** Done when the share is empty for good, or its loop has closed. */
  private static CompletableFuture<?> ended(Share share) {
    return CompletableFuture.supplyAsync(
            () -> share.connections.emptied().toCompletableFuture(), share.loop)
        .thenCompose(future -> future);
  }

  private void allEnded() {
    access.pending().addOutsideWork(complete ? -1 : 0, false);
    complete = true;
    emptied.complete(null);
  }

  @Override
  public void add(SocketChannel channel) {
    for (int tries = 0; tries < shares.size(); tries++) {
      turn = (turn + 1) % shares.size();
      Share share = shares.get(turn);
      try {
        share.loop.execute(() -> share.connections.add(channel));
        return;
      } catch (RejectedExecutionException closing) {
        // The next loop may still be open.
      }
    }
    Sockets.close(channel);
  }

  @Override
  public void complete() {
    if (!complete) {
      complete = true;
      access.pending().addOutsideWork(1, false);
      tellAll(LoopConnections::complete);
    }
  }

  @Override
  public void cancel() {
    tellAll(LoopConnections::cancel);
  }

  /** A loop that is closing hears it too, since a task there may be waiting for another server. */
  private void tellAll(Consumer<LoopConnections> message) {
    shares.forEach(
        share ->
            LoopAccess.of(share.loop).enqueueThreadsafe(() -> message.accept(share.connections)));
  }

  @Override
  public Awaitable<@Nullable Void> emptied() {
    return emptied.shield();
  }
}

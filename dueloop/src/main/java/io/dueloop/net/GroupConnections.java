package io.dueloop.net;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.PendingWork.Hold;
import io.dueloop.internal.socket.ConnectionLimit;
import io.dueloop.internal.socket.Sockets;
import io.dueloop.internal.thread.Workers;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Deals a server's connections out to the running loops of a group, where each then stays.
 *
 * <p>A loop that closes runs what it was handed, but one that is stopped does not, and tells
 * nobody. So for as long as the server waits for any loop, it checks from time to time that they
 * still run. It takes back the sockets that a stopped loop has not picked up, and does not wait for
 * that loop once it has no connections or they are cancelled.
 */
final class GroupConnections implements ServerConnections {
  private static final long CHECK_AFTER_NANOS = 100 * Nanos.MILLI;

  /** One loop's part of the server. */
  private static final class Share {
    final EventLoop loop;
    final LoopConnections connections;

    /** Sockets on their way to the loop. Whoever removes one owns it. */
    final Queue<SocketChannel> dealt = new ConcurrentLinkedQueue<>();

    /** Done when the share is empty for good, or its loop has closed or is not waited for. */
    final CompletableFuture<?> ended;

    Share(EventLoop loop, LoopConnections connections) {
      this.loop = loop;
      this.connections = connections;
      ended =
          CompletableFuture.supplyAsync(() -> connections.emptied().toCompletableFuture(), loop)
              .thenCompose(future -> future);
      ended.whenComplete((nothing, failure) -> connections.releasePlaces());
    }

    boolean offer(SocketChannel channel) {
      if (!loop.isRunning()) {
        return false;
      }
      dealt.add(channel);
      try {
        loop.execute(this::pickUp);
        return true;
      } catch (RejectedExecutionException closing) {
        return !dealt.remove(channel);
      }
    }

    private void pickUp() {
      SocketChannel channel = dealt.poll();
      if (channel != null) {
        connections.add(channel);
      }
    }
  }

  private final EventLoop home;
  private final Engine engine;
  private final ConnectionLimit limit;
  private final List<Share> shares = new ArrayList<>();
  private final Promise<@Nullable Void> emptied;
  private int turn;
  private boolean complete;

  /** Taken from {@link #complete()} until the connections on every loop have ended. */
  private final Hold ending;

  private boolean cancelled;
  private boolean checkPending;

  GroupConnections(
      EventLoop home, LoopGroup group, NetOptions options, LoopConnections.Protocols protocols) {
    this.home = home;
    engine = Engine.of(home);
    ending = engine.pending.newHold();
    emptied = new Promise<>(home);
    limit = new ConnectionLimit(home, Require.given(options, "options").values.maxConnections);
    int left = Require.given(group, "group").loops().size();
    refuseAnotherHosts(Engine.of(group.loops().get(0)));
    for (EventLoop loop : group.loops()) {
      left--;
      try {
        shares.add(new Share(loop, new LoopConnections(loop, options, limit, protocols)));
      } catch (RejectedExecutionException closed) {
        if (left == 0 && shares.isEmpty()) {
          throw closed; // A loop that has died is passed over, unless all have.
        }
      }
    }
    CompletableFuture.allOf(
            shares.stream().map(share -> share.ended).toArray(CompletableFuture<?>[]::new))
        .whenComplete((nothing, failure) -> engine.enqueueThreadsafe(this::allEnded));
  }

  private void refuseAnotherHosts(Engine member) {
    if ((engine.world != null || member.world != null) && member.provider() != engine.provider()) {
      throw new UnsupportedOperationException(
          "A LoopGroup cannot be used in a simulation unless this host has started it. Call LoopGroup.start in the host's code.");
    }
  }

  private void allEnded() {
    ending.close();
    complete = true;
    emptied.complete(null);
  }

  @Override
  public ConnectionLimit limit() {
    return limit;
  }

  @Override
  public void add(SocketChannel channel) {
    for (int tries = 0; tries < shares.size(); tries++) {
      turn = (turn + 1) % shares.size();
      if (shares.get(turn).offer(channel)) {
        checkLater();
        return;
      }
    }
    Sockets.close(channel);
    limit.release();
  }

  /** In real time if it can, since the server's loop may have a virtual clock. */
  private void checkLater() {
    if (checkPending || home.isClosed()) {
      return;
    }
    Runnable check =
        () -> {
          checkPending = false;
          checkLoops();
        };
    if (engine.world != null || !runLaterInRealTime(check)) {
      home.callLater(Duration.ofNanos(CHECK_AFTER_NANOS), check);
    }
    checkPending = true;
  }

  private boolean runLaterInRealTime(Runnable check) {
    try {
      Workers.POOL.execute(
          () -> {
            LockSupport.parkNanos(CHECK_AFTER_NANOS); // An early check does no harm.
            engine.enqueueThreadsafe(check);
          });
      return true;
    } catch (OutOfMemoryError noThread) {
      return false;
    }
  }

  private void checkLoops() {
    for (Share share : shares) {
      if (!share.loop.isRunning() && !isHome(share)) {
        relieve(share);
      }
      if (!share.dealt.isEmpty() || (complete && !share.ended.isDone())) {
        checkLater();
      }
    }
  }

  private void relieve(Share stopped) {
    for (SocketChannel channel; (channel = stopped.dealt.poll()) != null; ) {
      add(channel);
    }
    if (cancelled) {
      stopped.connections.closeSockets();
    }
    if (cancelled || (complete && stopped.connections.isEmpty())) {
      stopped.ended.cancel(false);
    }
  }

  private boolean isHome(Share share) {
    return share.loop == home;
  }

  @Override
  public boolean isCallerAHandler() {
    return shares.stream().anyMatch(share -> isHome(share) && share.connections.isCallerAHandler());
  }

  @Override
  public void complete() {
    if (!complete) {
      complete = true;
      ending.take();
      tellAll(LoopConnections::complete);
      checkLoops();
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
    tellAll(LoopConnections::cancel);
    checkLoops();
  }

  /** A loop that is closing hears it too, since a task there may be waiting for another server. */
  private void tellAll(Consumer<LoopConnections> message) {
    shares.forEach(
        share -> Engine.of(share.loop).enqueueThreadsafe(() -> message.accept(share.connections)));
  }

  @Override
  public Awaitable<@Nullable Void> emptied() {
    return emptied.shield();
  }
}

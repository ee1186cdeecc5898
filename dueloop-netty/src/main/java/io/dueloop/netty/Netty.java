package io.dueloop.netty;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.Poller;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.netty.channel.ChannelFuture;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.Timer;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.GenericFutureListener;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs Netty's channels on a loop's thread, queue and timers.
 *
 * <pre>{@code
 * EventLoop loop = EventLoop.builder().poller(Netty.nio()).build();
 * Async.run(loop, () -> {
 *   ChannelFuture bound = new ServerBootstrap().group(Netty.eventLoop(loop))
 *       .channel(NioServerSocketChannel.class).childHandler(initializer).bind(8080);
 *   Netty.await(bound);
 *   Netty.await(bound.channel().closeFuture());
 * });
 * }</pre>
 *
 * <p>Handlers are callbacks of the loop: they may spawn tasks, and must neither block nor await.
 *
 * <p>It needs Netty 4.2.7 or later. With an older one, the methods that give a poller or an event
 * loop throw {@link IllegalStateException}.
 *
 * <p>Handlers run in the I/O step of an iteration, before the callbacks that are ready. Closing the
 * loop closes even the channels that have unsent writes, whose futures fail. The work that this
 * queues gets 1,000 rounds.
 */
public final class Netty {
  // This class must link against Netty 4.1, to say that it is too old. So nothing here converts
  // between types that came with 4.2, which would make the verifier load them.

  private Netty() {}

  /**
   * Netty's NIO transport, for {@link EventLoop.Builder#poller}. Dueloop's own sockets work on the
   * same loop. Any thread may call this.
   */
  public static Function<EventLoop, Poller> nio() {
    NettyVersion.check();
    return poller(NioIoHandler.newFactory());
  }

  /**
   * Another of Netty's transports, such as {@code EpollIoHandler.newFactory()}, for {@link
   * EventLoop.Builder#poller}. All but NIO refuse Dueloop's own sockets. Any thread may call this.
   *
   * <p>io_uring needs {@code setSingleIssuer(false)} in its configuration, and its loop must be run
   * and closed on one platform thread.
   *
   * @throws IllegalArgumentException if the transport is bound to one thread, since tasks have
   *     their own
   */
  public static Function<EventLoop, Poller> poller(IoHandlerFactory transport) {
    NettyVersion.check();
    requireNonNull(transport, "transport is null. Pass an IoHandlerFactory.");
    if (!transport.isChangingThreadSupported()) {
      throw new IllegalArgumentException(
          "The transport of "
              + transport.getClass().getName()
              + " must stay on one thread, and a loop's tasks have their own."
              + " Use NIO, epoll, or io_uring with new IoUringIoHandlerConfig().setSingleIssuer(false).");
    }
    return loop -> new NettyEventLoop(loop, transport).poller;
  }

  /**
   * The loop as Netty's event loop, for a bootstrap's {@code group}. Shutting that down closes
   * Netty's channels and cancels Netty's timers, and the loop goes on. Any thread may call this.
   *
   * @throws IllegalArgumentException if the loop is closed, or has no poller from this class
   */
  public static IoEventLoop eventLoop(EventLoop loop) {
    NettyVersion.check();
    return NettyEventLoop.viewOf(requireNonNull(loop, "loop is null. Pass an EventLoop."));
  }

  /**
   * As {@link #eventLoop}, for all the loops of a group, which get channels in turn. It is their
   * {@code parent()}, and each call returns the same one.
   */
  public static IoEventLoopGroup eventLoopGroup(LoopGroup group) {
    NettyVersion.check();
    return NettyEventLoopGroup.of(
        requireNonNull(group, "group is null. Pass a LoopGroup.").loops());
  }

  /**
   * A new timer on the loop's clock, for a library that would otherwise start a {@code
   * HashedWheelTimer} and its thread. Its tasks are callbacks of the loop, and what they throw goes
   * to the loop's exception handler. Any thread may call this and use the timer, and neither
   * suspends. A timeout whose {@code cancel} returns true never runs.
   *
   * @throws IllegalArgumentException if the loop is closed, or has no poller from this class
   */
  public static Timer timer(EventLoop loop) {
    NettyVersion.check();
    return new LoopTimer(requireNonNull(loop, "loop is null. Pass an EventLoop."));
  }

  /**
   * Suspends the calling task until the future is done, and returns its value or throws its cause.
   * Cancelling the task cancels the future, unless that is a channel's {@code closeFuture()}.
   *
   * @throws io.dueloop.task.CancelledError if the task or the future was cancelled
   * @throws IllegalStateException outside a task, or inside a pipeline
   */
  public static <T extends @Nullable Object> T await(Future<T> future) throws Exception {
    return Async.await(stageOf(future));
  }

  /**
   * The outcome of a future, on the loop that runs this code. It does not suspend. Cancelling it
   * acts as in {@link #await}.
   *
   * @throws IllegalStateException outside a callback or a task
   */
  public static <T extends @Nullable Object> Awaitable<T> awaitable(Future<T> future) {
    return Awaitable.from(stageOf(future));
  }

  private static <T extends @Nullable Object> CompletableFuture<T> stageOf(Future<T> future) {
    if (future instanceof Termination termination) {
      return termination.stage().thenApply(ended -> future.getNow());
    }
    CompletableFuture<T> stage = new CompletableFuture<>();
    GenericFutureListener<Future<T>> listener =
        done -> {
          if (done.isSuccess()) {
            stage.complete(done.getNow());
          } else {
            stage.completeExceptionally(done.cause());
          }
        };
    // Netty tells a late listener on the future's event loop, which may be closed by now.
    if (requireNonNull(future, "future is null. Pass a Netty future.").isDone()) {
      return future.isSuccess()
          ? CompletableFuture.completedFuture(future.getNow())
          : CompletableFuture.failedFuture(future.cause());
    }
    future.addListener(listener);
    stage.whenComplete(
        (value, error) -> {
          if (stage.isCancelled()) {
            future.removeListener(listener);
            // All who watch a channel share its close future, and it would tell them of a close.
            if (!(future instanceof ChannelFuture io && io == io.channel().closeFuture())) {
              future.cancel(false);
            }
          }
        });
    return stage;
  }
}

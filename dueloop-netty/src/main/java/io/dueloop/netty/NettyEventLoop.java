package io.dueloop.netty;

import io.dueloop.EventLoop;
import io.netty.channel.AbstractEventLoop;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.netty.util.concurrent.ScheduledFuture;
import io.netty.util.concurrent.Ticker;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;

/** A loop as Netty sees it. Netty calls it from any thread. */
final class NettyEventLoop extends AbstractEventLoop implements IoEventLoop {
  private static final Map<EventLoop, NettyEventLoop> OPEN = new ConcurrentHashMap<>();

  /** The events of a closing channel come in a chain of follow-ups that is shorter than this. */
  private static final int FOLLOW_UPS = 8;

  final EventLoop loop;
  final NettyPoller poller;

  /** The timers that are set. Only code on the loop touches it. */
  final Set<NettyScheduledFuture<?>> timers = new LinkedHashSet<>();

  private final Ticker ticker;
  private final Termination terminated;
  private volatile boolean shuttingDown;

  NettyEventLoop(EventLoop loop, IoHandlerFactory transport) {
    this.loop = loop;
    ticker = new LoopTicker(loop);
    terminated = new Termination(List.of(loop));
    poller = new NettyPoller(this, transport);
    OPEN.put(loop, this);
  }

  static NettyEventLoop of(EventLoop loop) {
    NettyEventLoop adapter = OPEN.get(loop);
    if (adapter == null) {
      throw new IllegalArgumentException(
          loop
              + (loop.isClosed()
                  ? " is closed. Pass an open loop."
                  : " cannot run Netty's channels. Build it with poller(Netty.nio())."));
    }
    return adapter;
  }

  void loopClosed() {
    OPEN.remove(loop);
    terminated.trySuccess(null);
  }

  /** A task that has the baton counts, so that Netty refuses to let it block on a future. */
  @Override
  public boolean inEventLoop(Thread thread) {
    if (thread != Thread.currentThread() || !loop.inLoop()) {
      return false;
    }
    poller.pipelines.mayEnter(thread);
    return true;
  }

  @Override
  public boolean inEventLoop() {
    return inEventLoop(Thread.currentThread());
  }

  /** Netty asks this of the thread that makes its transport, before the loop is built. */
  @Override
  public boolean isExecutorThread(Thread thread) {
    return OPEN.containsKey(loop) && inEventLoop(thread);
  }

  @Override
  public void execute(Runnable work) {
    loop.execute(work);
  }

  /** Runs it now if this is the loop, and else hands it over. */
  void onLoop(Runnable work) {
    if (loop.inLoop()) {
      work.run();
    } else {
      loop.execute(work);
    }
  }

  @Override
  public IoEventLoop next() {
    return this;
  }

  @Override
  public Ticker ticker() {
    return ticker;
  }

  @Override
  @Deprecated
  public ChannelFuture register(Channel channel) {
    return register(new DefaultChannelPromise(channel, this));
  }

  @Override
  @Deprecated
  public ChannelFuture register(ChannelPromise promise) {
    promise.channel().unsafe().register(this, promise);
    return promise;
  }

  @Override
  @Deprecated
  public ChannelFuture register(Channel channel, ChannelPromise promise) {
    channel.unsafe().register(this, promise);
    return promise;
  }

  @Override
  public Future<IoRegistration> register(IoHandle handle) {
    Promise<IoRegistration> promise = newPromise();
    onLoop(
        () -> {
          try {
            refuseIfShutDown();
            promise.setSuccess(poller.register(handle));
          } catch (Exception e) {
            promise.setFailure(e);
          }
        });
    return promise;
  }

  private void refuseIfShutDown() {
    if (shuttingDown) {
      throw new RejectedExecutionException(
          "Netty has been shut down on " + loop + ". Use a new loop.");
    }
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> type) {
    return poller.handler.isCompatible(type);
  }

  @Override
  public boolean isIoType(Class<? extends IoHandler> type) {
    return type.isInstance(poller.handler);
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable work, long delay, TimeUnit unit) {
    return schedule(Executors.callable(work), delay, unit);
  }

  @Override
  public <V> ScheduledFuture<V> schedule(Callable<V> work, long delay, TimeUnit unit) {
    return start(new NettyScheduledFuture<>(this, work, null), unit.toNanos(delay));
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable work, long first, long period, TimeUnit unit) {
    return repeat(work, unit.toNanos(first), unit.toNanos(period), due -> due);
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable work, long first, long delay, TimeUnit unit) {
    return repeat(work, unit.toNanos(first), unit.toNanos(delay), due -> loop.time());
  }

  /** {@code from} gives the time from which the next period counts. */
  private ScheduledFuture<?> repeat(
      Runnable work, long firstNanos, long periodNanos, LongUnaryOperator from) {
    if (periodNanos <= 0) {
      throw new IllegalArgumentException(
          "The period is " + periodNanos + " ns. Pass more than zero.");
    }
    return start(
        new NettyScheduledFuture<>(
            this,
            Executors.callable(work),
            due -> NettyScheduledFuture.after(from.applyAsLong(due), periodNanos)),
        firstNanos);
  }

  private <V> ScheduledFuture<V> start(NettyScheduledFuture<V> timer, long delayNanos) {
    if (isShutdown()) {
      refuseIfShutDown();
    }
    timer.start(delayNanos);
    return timer;
  }

  /** There is no quiet period to wait for, since the loop goes on running what Netty queues. */
  @Override
  public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
    shuttingDown = true;
    try {
      loop.execute(this::terminate);
    } catch (RejectedExecutionException closing) {
      // Closing the loop terminates this too.
    }
    return terminated;
  }

  /** On the loop. */
  void terminate() {
    shuttingDown = true;
    poller.closers().forEach(AbstractEventLoop::safeExecute);
    endAfter(FOLLOW_UPS);
  }

  private void endAfter(int rounds) {
    if (rounds > 0 && !loop.isClosed()) {
      loop.execute(() -> endAfter(rounds - 1));
    } else {
      List.copyOf(timers).forEach(timer -> timer.cancel(false));
      terminated.trySuccess(null);
    }
  }

  @Override
  @Deprecated
  @SuppressWarnings("InlineMeSuggester")
  public void shutdown() {
    shutdownGracefully();
  }

  @Override
  public Future<?> terminationFuture() {
    return terminated;
  }

  @Override
  public boolean isShuttingDown() {
    return shuttingDown;
  }

  @Override
  public boolean isShutdown() {
    return terminated.isDone();
  }

  @Override
  public boolean isTerminated() {
    return terminated.isDone();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {

    return terminated.await(timeout, unit);
  }

  @Override
  public String toString() {
    return loop.toString();
  }
}

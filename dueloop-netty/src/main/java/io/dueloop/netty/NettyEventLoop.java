package io.dueloop.netty;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.netty.channel.AbstractEventLoop;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.netty.util.concurrent.ScheduledFuture;
import io.netty.util.concurrent.Ticker;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A loop as Netty sees it. Netty calls it from any thread.
 *
 * <p>It is <em>open</em>, then <em>shutting down</em>, when it takes work but no channels, and then
 * <em>terminated</em>, when it takes nothing. {@link #shutdown} also refuses other threads' work at
 * once. The loop itself may outlive all that.
 */
final class NettyEventLoop extends AbstractEventLoop implements IoEventLoop {
  private static final Map<EventLoop, NettyEventLoop> OPEN = new ConcurrentHashMap<>();

  final EventLoop loop;
  final NettyPoller poller;

  /** The timers that are set. Only code on the loop touches it. */
  final Set<NettyScheduledFuture<?>> timers = new LinkedHashSet<>();

  final AtomicLong scheduled = new AtomicLong();
  final LoopThread loopThread = new LoopThread(this);

  private final Ticker ticker;
  private final Drain drain;
  private final Termination terminated;
  private volatile boolean shuttingDown;
  private volatile boolean shutDown;
  private volatile @Nullable IoEventLoopGroup parent;

  NettyEventLoop(EventLoop loop, IoHandlerFactory transport) {
    this.loop = loop;
    ticker = new LoopTicker(loop);
    terminated = new Termination(List.of(loop));
    poller = new NettyPoller(this, transport);
    drain = new Drain(loop, poller, this::end);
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

  /** As {@link #of}, with the type that {@link Netty} returns. */
  static IoEventLoop viewOf(EventLoop loop) {
    return of(loop);
  }

  void loopClosed() {
    OPEN.remove(loop);
    shuttingDown = true;
    end();
    loopThread.forget();
  }

  /** A task that has the baton counts, so that Netty refuses to let it block on a future. */
  @Override
  public boolean inEventLoop(Thread thread) {
    if (thread != Thread.currentThread()) {
      return loopThread.is(thread) && loop.isRunning();
    }
    if (!loop.inLoop()) {
      return false;
    }
    poller.pipelines.mayEnter(thread);
    // A task must stay out of a fixed transport, and so Netty is made to hand its calls over.
    return !poller.transportThread.isFixed || loopThread.is(thread) || isDeadlockCheck();
  }

  private static boolean isDeadlockCheck() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.limit(5).anyMatch(frame -> frame.getMethodName().equals("checkDeadLock")));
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
    requireNonNull(work, "work is null. Pass a Runnable.");
    refuseIfShutDown();
    if (shuttingDown) {
      drain.execute(work);
      return;
    }
    if (!loop.inLoop() && !(loop.isRunning() && loopThread.isKnown())) {
      loop.execute(loopThread::note); // A run's first batch may come before its first poll.
    }
    loop.execute(work);
  }

  @Override
  public <T> List<java.util.concurrent.Future<T>> invokeAll(Collection<? extends Callable<T>> work)
      throws InterruptedException {
    refuseOnLoop("invokeAll");
    return super.invokeAll(work);
  }

  @Override
  public <T> List<java.util.concurrent.Future<T>> invokeAll(
      Collection<? extends Callable<T>> work, long timeout, TimeUnit unit)
      throws InterruptedException {
    refuseOnLoop("invokeAll");
    return super.invokeAll(work, timeout, unit);
  }

  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> work)
      throws InterruptedException, ExecutionException {
    refuseOnLoop("invokeAny");
    return super.invokeAny(work);
  }

  @Override
  public <T> T invokeAny(Collection<? extends Callable<T>> work, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    refuseOnLoop("invokeAny");
    return super.invokeAny(work, timeout, unit);
  }

  private void refuseOnLoop(String method) {
    if (loop.inLoop()) {
      throw new RejectedExecutionException(
          method
              + " would block "
              + loop
              + ", which has to run the work. Use submit, and Netty.await in a task.");
    }
  }

  @Override
  public @Nullable IoEventLoopGroup parent() {
    return parent;
  }

  void setParent(IoEventLoopGroup group) {
    parent = group;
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
    if (inEventLoop()) {
      register(handle, promise);
    } else {
      execute(() -> register(handle, promise));
    }
    return promise;
  }

  private void register(IoHandle handle, Promise<IoRegistration> promise) {
    if (!promise.setUncancellable()) {
      return;
    }
    try {
      if (shuttingDown) {
        throw rejected();
      }
      promise.setSuccess(poller.register(handle));
    } catch (Throwable error) {
      promise.setFailure(error);
    }
  }

  /** The follow-ups of closing channels are let through until the end. */
  private void refuseIfShutDown() {
    if (isTerminated() || (shutDown && !loop.inLoop())) {
      throw rejected();
    }
  }

  private RejectedExecutionException rejected() {
    return new RejectedExecutionException(
        "Netty has been shut down on " + loop + ". Use a new loop.");
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> type) {
    return poller.handler.isCompatible(type);
  }

  @Override
  public boolean isIoType(Class<? extends IoHandler> type) {
    return poller.handler.getClass() == type;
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
    if (firstNanos < 0) {
      throw new IllegalArgumentException(
          "The initial delay is " + firstNanos + " ns. Pass zero or more.");
    }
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
    refuseIfShutDown();
    timer.start(delayNanos);
    return timer;
  }

  /** There is no quiet period to wait for, since the loop goes on running what Netty queues. */
  @Override
  public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
    requireNonNull(unit, "unit is null. Pass a TimeUnit.");
    if (quietPeriod < 0 || timeout < quietPeriod) {
      throw new IllegalArgumentException(
          "The quiet period is "
              + quietPeriod
              + " and the time-out "
              + timeout
              + ". Pass 0 <= quietPeriod <= timeout.");
    }
    shuttingDown = true;
    try {
      loop.execute(() -> terminate(false));
    } catch (RejectedExecutionException closing) {
      // Closing the loop terminates this too.
    }
    return terminated;
  }

  /** On the loop's thread. */
  void terminate(boolean loopIsClosing) {
    loopThread.note();
    shuttingDown = true;
    drain.begin(loopIsClosing);
    poller.closers().forEach(NettyEventLoop::runAndLog);
  }

  static void runAndLog(Runnable work) {
    safeExecute(work);
  }

  private void end() {
    List.copyOf(timers).forEach(timer -> timer.cancel(false));
    terminated.finish();
  }

  @Override
  @Deprecated
  @SuppressWarnings("InlineMeSuggester")
  public void shutdown() {
    shutDown = true;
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
    return shutDown || terminated.isDone();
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

package io.dueloop.netty;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.Poller;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One of Netty's transports as a loop's poller. Netty's handlers run inside {@link #poll}. */
final class NettyPoller implements Poller {
  final IoHandler handler;
  final PipelineGuard pipelines = new PipelineGuard();
  final TransportThread transportThread;
  private final NettyEventLoop adapter;
  private final Set<IoHandle> handles = new LinkedHashSet<>();
  private final DueloopChannels own;
  private final Wait wait = new Wait();
  private Executor dispatcher = Runnable::run;

  /** NIO's selector, which alone knows of channels that are closed but not yet released. */
  private @Nullable Selector selector;

  /** Netty's own count includes its wake-ups. */
  private boolean anyReady;

  private volatile boolean woken;
  private boolean polling;
  private boolean closed;

  NettyPoller(NettyEventLoop adapter, IoHandlerFactory transport) {
    this.adapter = adapter;
    handler = transport.newHandler(adapter);
    transportThread = new TransportThread(handler);
    own = new DueloopChannels(handler);
  }

  @Override
  public boolean attach(Executor dispatcher) {
    this.dispatcher = dispatcher;
    return true;
  }

  IoRegistration register(IoHandle handle) throws Exception {
    transportThread.enter();
    IoRegistration registration = handler.register(IoHandleProxy.around(handle, this));
    noteSelector(registration);
    return registration;
  }

  private void noteSelector(IoRegistration registration) {
    if (registration.<Object>attachment() instanceof SelectionKey key) {
      selector = key.selector();
    }
  }

  void registered(IoHandle handle) {
    handles.add(handle);
  }

  void unregistered(IoHandle handle) {
    handles.remove(handle);
  }

  void dispatch(Runnable event) {
    anyReady = true;
    dispatcher.execute(event);
  }

  @Override
  public Registration register(SelectableChannel channel, int ops, IntConsumer onReady)
      throws IOException {
    IntConsumer noted =
        ready -> {
          anyReady = true;
          onReady.accept(ready);
        };
    try {
      if (!transportThread
          .isFixed) { // A fixed one refuses, and must not settle on a task's thread.
        transportThread.enter();
      }
      return own.register(channel, ops, noted, this::noteSelector);
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  boolean hasNettysChannels() {
    return !handles.isEmpty();
  }

  @Override
  public int ownChannels() {
    return handles.size();
  }

  /** The loop asks this between its batches, and so on its own thread. */
  @Override
  public int channels() {
    if (adapter.loop.inLoop()) {
      adapter.loopThread.note();
    }
    return selector != null && selector.isOpen()
        ? selector.keys().size()
        : handles.size() + own.count();
  }

  @Override
  public boolean poll(long timeoutNanos) {
    transportThread.enter();
    anyReady = false;
    own.beforePoll();
    wait.begin(timeoutNanos);
    polling = true;
    try {
      if (wait.canBlock()) {
        new InterruptAlarm(this::wakeUp).around(() -> handler.run(wait));
      } else {
        handler.run(wait);
      }
    } finally {
      polling = false;
    }
    if (timeoutNanos > 0) {
      woken = false;
    }
    return anyReady;
  }

  @Override
  public void releaseClosed() throws IOException {
    if (!polling && selector != null && selector.isOpen()) {
      selector.selectNow(key -> {});
    }
  }

  @Override
  public void beforeSuspend() {
    pipelines.refuseInside();
  }

  /** Locked, since a native transport would write to a descriptor that has been reused. */
  @Override
  public synchronized void wakeUp() {
    woken = true;
    if (!closed) {
      handler.wakeup();
    }
  }

  /** For each of Netty's channels, what closes it. */
  List<Runnable> closers() {
    return handles.stream().<Runnable>map(handle -> () -> close(handle)).toList();
  }

  private void close(IoHandle handle) {
    try {
      transportThread.enter();
      handle.close();
    } catch (Exception e) {
      throw new IllegalStateException("Could not close " + handle, e);
    }
  }

  @Override
  public void closeChannels() {
    adapter.terminate(true);
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      transportThread.enter();
      try {
        handler.prepareToDestroy();
      } finally {
        handler.destroy();
      }
    } finally {
      adapter.loopClosed();
    }
  }

  /** How long Netty may wait in the present poll. */
  private final class Wait implements IoHandlerContext {
    /** Netty adds to a delay, so it must be far from overflow. */
    private static final long LONGEST_NANOS = HOURS.toNanos(24);

    private long started;
    private long nanos;

    /** NIO rounds a wait to the nearest millisecond, which must not be a later one. */
    void begin(long timeoutNanos) {
      nanos = MILLISECONDS.toNanos(NANOSECONDS.toMillis(Math.min(timeoutNanos, LONGEST_NANOS)));
      started = nanos > 0 ? System.nanoTime() : 0;
    }

    @Override
    public boolean canBlock() {
      return nanos > 0 && !woken && !Thread.currentThread().isInterrupted();
    }

    @Override
    public long delayNanos(long now) {
      return Math.max(0, nanos - (System.nanoTime() - started));
    }

    /** Epoll sets its timer again only if this has changed. Below zero it means "no limit". */
    @Override
    public long deadlineNanos() {
      return (started + nanos) & Long.MAX_VALUE;
    }
  }
}

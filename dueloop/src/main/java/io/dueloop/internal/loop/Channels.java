package io.dueloop.internal.loop;

import io.dueloop.Handle;
import io.dueloop.Poller;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.util.Require;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The readers and writers of a loop, at most one of each for a channel. The poller only puts them
 * in the ready queue, so no callback ever runs inside a selection. Only the owner may change it.
 */
public final class Channels {
  private static final int READ = SelectionKey.OP_READ | SelectionKey.OP_ACCEPT;
  private static final int WRITE = SelectionKey.OP_WRITE | SelectionKey.OP_CONNECT;

  private final Scheduler scheduler;
  private final FailureReporter failures;
  private final Poller poller;
  private final Map<SelectableChannel, Watch> watches = new LinkedHashMap<>();

  private boolean runsHandlers;
  private int quietPolls;

  /** The poller's count after the last poll. */
  private int polled;

  /** What has been paid towards the next sweep: see {@link #forgetClosed}. */
  private int credit;

  Channels(Scheduler scheduler, FailureReporter failures, Poller poller) {
    this.scheduler = scheduler;
    this.failures = failures;
    this.poller = poller;
  }

  /** Called once, before all else. See {@link Poller#attach}. */
  void attach(Executor dispatcher) {
    runsHandlers = poller.attach(dispatcher);
  }

  public Handle addReader(SelectableChannel channel, Runnable callback) {
    int ops = supported(channel, READ, "read from or accept on. Use addWriter.");
    Watch watch = watch(channel, ops);
    watch.reader = watch.replace(watch.reader, new ChannelCallback(watch, ops, callback));
    return watch.reader;
  }

  public Handle addWriter(SelectableChannel channel, Runnable callback) {
    int ops = supported(channel, WRITE, "write to or connect. Use addReader.");
    Watch watch = watch(channel, ops);
    watch.writer = watch.replace(watch.writer, new ChannelCallback(watch, ops, callback));
    return watch.writer;
  }

  private static int supported(SelectableChannel channel, int wanted, String otherwise) {
    if (!Require.given(channel, "channel").isOpen()) {
      throw new IllegalArgumentException(channel + " is closed. Pass an open channel.");
    }
    if (channel.isBlocking()) {
      throw new IllegalArgumentException(
          channel + " is in blocking mode. Call configureBlocking(false) on it first.");
    }
    int ops = channel.validOps() & wanted;
    if (ops == 0) {
      throw new IllegalArgumentException(channel + " is not a channel to " + otherwise);
    }
    return ops;
  }

  private Watch watch(SelectableChannel channel, int ops) {
    Watch watch = watches.get(channel);
    if (watch == null) {
      watch = new Watch(channel, ops);
      watches.put(channel, watch);
    }
    return watch;
  }

  /** Another thread may ask, and gets a recent answer. */
  public int count() {
    return watches.size() + poller.ownChannels();
  }

  Class<?> pollerType() {
    return poller.getClass();
  }

  /** Another poller may refuse some channels, or be slow to let go of one. */
  public boolean hasDefaultPoller() {
    return poller instanceof SelectorPoller;
  }

  boolean needPolling() {
    return poller.channels() > 0;
  }

  /** Whether the poller runs handlers of its own, which must not happen on a task's thread. */
  boolean pollRunsHandlers() {
    return runsHandlers;
  }

  void releaseClosed() {
    closeAndReport(poller::releaseClosed);
  }

  boolean pollNow() {
    return needPolling() && poll(0);
  }

  boolean poll(long timeoutNanos) {
    try {
      boolean anyReady = poller.poll(timeoutNanos);
      quietPolls = anyReady ? 0 : Math.min(quietPolls + 1, 32);
      forgetClosed();
      return anyReady;
    } catch (IOException e) {
      throw new UncheckedIOException("The poller of " + scheduler + " failed", e);
    }
  }

  /** How many polls in a row have found nothing, up to 32. */
  int quietPolls() {
    return quietPolls;
  }

  /** Throws if the calling task must not suspend where it is. */
  public void beforeSuspend() {
    poller.beforeSuspend();
  }

  void wakeUp() {
    poller.wakeUp();
  }

  /**
   * Sweeps out the channels that were closed with a reader or a writer still on them.
   *
   * <p>A sweep visits every channel, so it waits until it is paid for, at eight visits for each
   * channel that has left and each poll since. That bounds both the stale entries and the cost.
   * Usually the poller then counts fewer channels than we do. A poller with channels of its own
   * hides that difference, so there each fall of its count is taken for a channel of ours.
   */
  private void forgetClosed() {
    int count = poller.channels();
    int stale = Math.max(0, watches.size() - count);
    credit += Math.min(stale, 1) + (runsHandlers ? Math.max(0, polled - count) : 0);
    polled = count;
    if (credit + stale <= watches.size() / 8) {
      return;
    }
    credit = 0;
    watches.values().stream()
        .filter(watch -> !watch.channel.isOpen())
        .toList()
        .forEach(Watch::cancelBoth);
  }

  /** The first step of closing, for channels that only the poller knows. */
  void closeForeign() {
    closeAndReport(poller::closeChannels);
  }

  void close() {
    for (Watch watch : List.copyOf(watches.values())) {
      watch.cancelBoth();
      closeAndReport(watch.channel);
    }
    closeAndReport(poller::close);
  }

  private void closeAndReport(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception e) {
      failures.report("Could not close a channel", e, List.of());
    }
  }

  /** One channel's registration, which lasts while it has a reader or a writer. */
  private final class Watch implements IntConsumer {
    final SelectableChannel channel;
    final Poller.Registration registration;
    @Nullable ChannelCallback reader;
    @Nullable ChannelCallback writer;
    int interest;

    Watch(SelectableChannel channel, int ops) {
      this.channel = channel;
      try {
        registration = poller.register(channel, ops, this);
      } catch (IOException e) {
        throw new UncheckedIOException("Could not watch " + channel, e);
      }
    }

    @Override
    public void accept(int readyOps) {
      if (reader != null) {
        reader.offer(readyOps);
      }
      if (writer != null) {
        writer.offer(readyOps);
      }
    }

    ChannelCallback replace(@Nullable ChannelCallback old, ChannelCallback listener) {
      if (old != null) {
        old.callback = null;
      }
      interest |= listener.ops;
      registration.interest(interest);
      return listener;
    }

    void remove(@Nullable ChannelCallback listener) {
      if (listener == null) {
        return;
      }
      listener.callback = null;
      reader = reader == listener ? null : reader;
      writer = writer == listener ? null : writer;
      interest &= ~listener.ops;
      if (interest != 0) {
        registration.interest(interest);
      } else {
        registration.cancel();
        watches.remove(channel);
      }
    }

    void cancelBoth() {
      remove(reader);
      remove(writer);
    }
  }

  /** A reader or a writer. */
  private final class ChannelCallback implements Job, Handle {
    final Watch watch;
    final int ops;

    /** Null once cancelled. */
    @Nullable Runnable callback;

    boolean queued;

    ChannelCallback(Watch watch, int ops, Runnable callback) {
      this.watch = watch;
      this.ops = ops;
      this.callback = callback;
    }

    void offer(int readyOps) {
      if ((readyOps & ops) != 0 && !queued) {
        scheduler.ready.add(this);
        queued = true;
      }
    }

    @Override
    public void run() {
      queued = false;
      if (callback != null && watch.channel.isOpen()) {
        callback.run();
      }
    }

    @Override
    public boolean cancel() {
      scheduler.ownership.check("cancel");
      if (callback == null) {
        return false;
      }
      watch.remove(this);
      return true;
    }

    @Override
    public boolean isCancelled() {
      return callback == null;
    }

    @Override
    public void atClose() {}

    @Override
    public boolean isInternal() {
      return InternalCallback.is(callback);
    }

    @Override
    public @Nullable Runnable inner() {
      return callback;
    }
  }
}

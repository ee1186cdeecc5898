package io.dueloop.net;

import io.dueloop.EventLoop;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.PendingWork.Hold;
import io.dueloop.internal.stream.InputPump;
import io.dueloop.internal.stream.LentPipe;
import io.dueloop.internal.stream.Source;
import io.dueloop.internal.stream.StreamInput;
import io.dueloop.internal.util.Require;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** {@link AsyncInput#from}: the loop's side of an {@link InputPump}. */
final class BlockingInput implements AsyncInput, Source {
  /** There is no setting for it, so it has room for a large JSON document on one line. */
  private static final int LINE_LIMIT = 8 << 20;

  /** After this many blocks a reader waits for the loop, so that other tasks get their turn. */
  private static final int MOST_PULLS = 8;

  private interface Read<T extends @Nullable Object> {
    T call() throws IOException;
  }

  private final Engine engine;
  private final InputPump pump;
  private final StreamInput input = new StreamInput(this);
  private final Runnable closeHook = this::close;
  private final Runnable delivery = InternalCallback.of(this::deliver);
  private @Nullable IOException failure;

  /** How many blocks readers have taken from the pump themselves, since the loop last did. */
  private int pulls;

  private boolean deliveryIsQueued;
  private boolean paused;
  private boolean ended;
  private boolean closed;

  private BlockingInput(Engine engine, InputStream stream) {
    this.engine = engine;
    input.borrowArraysOf(engine);
    pump =
        new InputPump(
            stream, engine.channels.hasDefaultPoller(), () -> engine.enqueueThreadsafe(delivery));
  }

  static BlockingInput start(EventLoop loop, InputStream stream) {
    Engine.of(loop).refuseInSimulation("AsyncInput.from, which reads on a real thread,");
    BlockingInput started = new BlockingInput(Engine.of(loop), stream);
    started.pump.start();
    started.engine.addCloseHook(started.closeHook);
    return started;
  }

  private void deliverSoon() {
    if (!deliveryIsQueued) {
      engine.enqueue(delivery);
      deliveryIsQueued = true;
    }
  }

  private void deliver() {
    deliveryIsQueued = false;
    pulls = 0;
    pump.giveBackIfRecalled();
    takeBlock(null);
  }

  /** A block that fits into the buffer of a present read goes straight there. */
  private void takeBlock(@Nullable ByteBuffer into) {
    if (paused || ended || closed) {
      return;
    }
    LentPipe pipe = pump.lentPipe();
    InputPump.Batch batch;
    try {
      batch = pipe != null ? pipe.take(engine, delivery) : pump.take();
      if (into != null && batch.data().remaining() <= into.remaining()) {
        into.put(batch.data());
      } else {
        input.received(batch.data());
      }
    } catch (OutOfMemoryError full) {
      pump.stop(); // Bytes are lost, so none may follow them.
      end(new IOException("A read failed with " + full, full));
      throw full;
    }
    if (batch.last()) {
      if (pipe != null) {
        pump.stop(); // It stands by, and has not seen the end.
      }
      end(batch.failure());
    } else if (batch.more()) {
      deliverSoon();
    }
  }

  private void end(@Nullable IOException cause) {
    ended = true;
    failure = cause;
    engine.removeCloseHook(closeHook);
    if (cause == null) {
      input.endOfStream();
    } else {
      input.wake();
    }
  }

  private <T extends @Nullable Object> T reading(String method, Read<T> read) throws IOException {
    pull(method, null);
    return waiting(read);
  }

  private void pull(String method, @Nullable ByteBuffer into) {
    input.checkCaller(method);
    if (!input.hasUnread() && pulls < MOST_PULLS) {
      pulls++;
      takeBlock(into);
    }
  }

  /** The loop is not idle while a task waits for the stream. */
  private <T extends @Nullable Object> T waiting(Read<T> read) throws IOException {
    pump.setReading(true);
    try (Hold unused = engine.pending.newHold().take()) {
      return read.call();
    } finally {
      pump.setReading(false);
    }
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    int room = Require.given(into, "buffer").remaining();
    pull("read", into.isReadOnly() ? null : into);
    int pulled = room - into.remaining();
    return waiting(() -> pulled > 0 ? pulled : input.read(into));
  }

  @Override
  public byte[] readExactly(int count) throws IOException {
    return reading("readExactly", () -> input.readExactly(count));
  }

  @Override
  public @Nullable String readLine() throws IOException {
    return this.<@Nullable String>reading("readLine", input::readLine);
  }

  @Override
  public byte @Nullable [] readUntil(byte[] delimiter) throws IOException {
    return this.<byte @Nullable []>reading("readUntil", () -> input.readUntil(delimiter));
  }

  @Override
  public void close() {
    engine.check("close");
    if (!closed) {
      closed = true;
      engine.removeCloseHook(closeHook);
      pump.stop();
      input.close();
    }
  }

  @Override
  public Engine engine() {
    return engine;
  }

  @Override
  public void pauseReading() {
    paused = true;
    LentPipe pipe = pump.lentPipe();
    if (pipe != null) {
      pipe.stopPolling();
    }
  }

  @Override
  public void resumeReading() {
    paused = false;
    deliverSoon();
  }

  @Override
  public boolean hasStoppedReading() {
    return closed || failure != null;
  }

  @Override
  public IOException failureOrClosed() {
    return failure != null ? failure : new IOException("The input is closed.");
  }

  @Override
  public int lineLimit() {
    return LINE_LIMIT;
  }

  @Override
  public IOException lineTooLong() {
    return new LineTooLongException(LINE_LIMIT, "Use read or transferTo to get it in parts.");
  }

  @Override
  public String toString() {
    return "a blocking stream";
  }
}

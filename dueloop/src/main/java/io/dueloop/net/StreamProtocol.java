package io.dueloop.net;

import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.stream.FileSink;
import io.dueloop.internal.stream.Source;
import io.dueloop.internal.stream.StreamInput;
import io.dueloop.internal.stream.StreamOutput;
import io.dueloop.task.Promise;
import io.dueloop.task.TaskGroupException;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins a transport to the two halves of a {@link Connection}. It is the transport's protocol, the
 * input's source and the output's sink.
 */
final class StreamProtocol implements Protocol, Source, FileSink {
  final SocketTransport transport;
  final StreamInput input;
  final StreamOutput output;
  final Promise<@Nullable Void> closed;
  final Promise<@Nullable Void> inputEnded;
  private final Consumer<StreamProtocol> whenConnected;

  /**
   * Whether a write has come since the last read began, so that a reply may be half-way. A farewell
   * from a task that is being cancelled does not count.
   */
  boolean replying;

  /** The exceptions that the peer is to blame for, for as long as they are kept. */
  private @Nullable Set<Throwable> blamed;

  StreamProtocol(SocketTransport transport, Consumer<StreamProtocol> whenConnected) {
    this.transport = transport;
    this.whenConnected = whenConnected;
    input = new StreamInput(this);
    input.borrowArraysOf(engine());
    output = new StreamOutput(this);
    output.borrowFrom(transport.socket.spares());
    closed = new Promise<>(transport.loop);
    inputEnded = new Promise<>(transport.loop);
  }

  @Override
  public void connected(Transport ignored) {
    whenConnected.accept(this);
  }

  @Override
  public void received(Transport ignored, ByteBuffer data) {
    input.received(data);
  }

  @Override
  public void endOfStream(Transport ignored) {
    input.endOfStream();
    inputEnded.complete(null);
  }

  @Override
  public void pauseWriting(Transport ignored) {
    output.setPaused(true);
  }

  @Override
  public void resumeWriting(Transport ignored) {
    output.setPaused(false);
  }

  @Override
  public void closed(Transport ignored, @Nullable IOException failure) {
    input.wake();
    output.onClosing();
    inputEnded.complete(null);
    closed.complete(null);
  }

  /** A write has failed, and input goes on. This call may come from within a write. */
  void onDraining() {
    input.drain();
    output.onClosing();
  }

  /** This side is about to close. That fails the connection if a file is only partly sent. */
  void beforeClose() {
    output.push();
    output.abandonFile();
    if (input.hasUnread()) {
      transport.socket.expectInput();
    }
  }

  /** Whether an exception came from this connection, and so from its peer. */
  boolean caused(Throwable error) {
    return (blamed != null && blamed.contains(error))
        || error == transport.failure()
        || (error instanceof TaskGroupException group
            && group.failures().stream().allMatch(this::caused));
  }

  @Override
  public IOException blame(IOException error) {
    if (blamed == null) {
      blamed = Collections.newSetFromMap(new WeakHashMap<>());
    }
    blamed.add(error);
    return error;
  }

  @Override
  public Engine engine() {
    return transport.engine;
  }

  @Override
  public IOException failureOrClosed() {
    return transport.failureOrClosed();
  }

  @Override
  public void pauseReading() {
    transport.pauseReading();
  }

  @Override
  public void resumeReading() {
    transport.resumeReading();
  }

  @Override
  public boolean hasStoppedReading() {
    return transport.hasStoppedReading();
  }

  @Override
  public int lineLimit() {
    return transport.options.values.lineLimit;
  }

  @Override
  public IOException lineTooLong() {
    return new LineTooLongException(
        lineLimit(), "Close the connection, or raise it with NetOptions.withLineLimit.");
  }

  @Override
  public void checkLastLine(int length) throws IOException {
    if (!transport.options.values.unterminatedLastLine) {
      throw blame(
          new EOFException(
              "The stream ended after "
                  + length
                  + " bytes of a line, so the peer may have been cut off. Use read to get them, or"
                  + " allow such a line with NetOptions.withUnterminatedLastLine."));
    }
  }

  @Override
  public int readLimit() {
    return transport.options.values.readLimit;
  }

  @Override
  public String howToReadMore() {
    return "Close the connection, or raise the limit with NetOptions.withReadLimit.";
  }

  @Override
  public void send(ByteBuffer data) {
    transport.send(data);
  }

  @Override
  public ByteBuffer join(ByteBuffer first, ByteBuffer next) {
    return transport.hasTls() ? first : transport.socket.join(first, next);
  }

  @Override
  public long backlog() {
    return transport.unsentBytes();
  }

  @Override
  public int highWaterMark() {
    return transport.options.values.highWaterMark;
  }

  @Override
  public void endOutput() {
    transport.shutdownOutput();
  }

  @Override
  public void cutShort(IOException cause) {
    transport.cutShort(cause);
  }

  @Override
  public boolean isClosing() {
    return transport.isClosing();
  }

  @Override
  public @Nullable IOException failure() {
    return transport.failure();
  }

  @Override
  public IOException newException(String message) {
    return new SocketException(message);
  }

  @Override
  public Runnable job(Runnable work) {
    return transport.job(work);
  }

  @Override
  public boolean canTransferFrom(FileChannel file) {
    return !transport.hasTls() && transport.socket.canTransferFrom(file);
  }

  @Override
  public long transferFrom(FileChannel file, long position, long most) throws IOException {
    long taken = transport.socket.transferFrom(file, position, most);
    transport.limits.wrote();
    return taken;
  }

  @Override
  public String toString() {
    return transport.toString();
  }
}

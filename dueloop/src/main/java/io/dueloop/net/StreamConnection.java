package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dueloop.internal.World;
import io.dueloop.internal.socket.SharedBuffers;
import io.dueloop.internal.socket.SpareArrays;
import io.dueloop.internal.stream.FileRegion;
import io.dueloop.internal.stream.Rethrown;
import io.dueloop.internal.stream.StreamInput;
import io.dueloop.internal.stream.StreamOutput;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Awaitable;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Promise;
import io.dueloop.task.TaskGroupException;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A {@link Connection}: its two halves, and the protocol that feeds them. */
final class StreamConnection implements Connection {
  private final SocketTransport transport;
  private final StreamInput input;
  private final StreamOutput output;
  private final Promise<@Nullable Void> closed;
  private final Promise<@Nullable Void> inputEnded;

  /** What reads threw, and writes because the connection had ended, for as long as it is kept. */
  private @Nullable Set<Throwable> thrown;

  private StreamConnection(SocketTransport transport) {
    this.transport = transport;
    SpareArrays spares = SharedBuffers.of(transport.access).spares;
    input = new StreamInput(transport, spares);
    output = new StreamOutput(transport, spares);
    closed = new Promise<>(transport.loop);
    inputEnded = new Promise<>(transport.loop);
    transport.setStreamListener(
        new SocketTransport.StreamListener() {
          @Override
          public void onDraining() {
            input.drain();
            output.onClosing();
          }

          @Override
          public void onSent() {
            output.onSent();
          }

          @Override
          public void beforeClose() {
            output.abandonFile();
          }

          @Override
          public boolean wakeReader() {
            return input.wakeToRead();
          }

          @Override
          public void beforeWait() {
            output.pushEarly();
          }
        });
  }

  /** Whether an exception came from this connection, and so from its peer. */
  boolean caused(Throwable error) {
    return (thrown != null && thrown.contains(error))
        || error == transport.failure()
        || (error instanceof TaskGroupException group
            && group.failures().stream().allMatch(this::caused));
  }

  private IOException noted(IOException error) {
    if (thrown == null) {
      thrown = Collections.newSetFromMap(new WeakHashMap<>());
    }
    thrown.add(error);
    return error;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    input.checkCaller("read");
    try {
      return input.read(into);
    } catch (IOException e) {
      throw noted(e);
    }
  }

  @Override
  public byte[] readExactly(int count) throws IOException {
    input.checkCaller("readExactly");
    try {
      return input.readExactly(count);
    } catch (IOException e) {
      throw noted(e);
    }
  }

  @Override
  public @Nullable String readLine() throws IOException {
    input.checkCaller("readLine");
    try {
      return input.readLine();
    } catch (IOException e) {
      throw noted(e);
    }
  }

  @Override
  public byte @Nullable [] readUntil(byte[] delimiter) throws IOException {
    input.checkCaller("readUntil");

    try {
      return input.readUntil(delimiter);
    } catch (IOException e) {
      throw noted(e);
    }
  }

  @Override
  public void write(ByteBuffer data) throws IOException {
    Awaits.checkTask(transport.access, "write");
    Require.given(data, "data");
    World world = transport.access.world();
    if (world != null) {
      world.willWrite(data);
    }
    try {
      output.write(data);
    } catch (IOException e) {
      throw transport.isClosing() ? noted(e) : e;
    }
  }

  @Override
  public void write(byte[] data) throws IOException {
    write(ByteBuffer.wrap(Require.given(data, "data")));
  }

  @Override
  public void write(String text) throws IOException {
    write(Require.given(text, "text").getBytes(UTF_8));
  }

  void sendRegion(FileChannel file, long position, long count) throws IOException {
    Awaits.checkTask(transport.access, "sendFile");
    FileRegion region = new FileRegion(transport, file, position, count);
    try {
      output.sendFile(region);
    } catch (IOException e) {
      throw transport.isClosing() && !region.hasFileFailed() ? noted(e) : e;
    }
  }

  @Override
  public void flush() throws IOException {
    Awaits.checkTask(transport.access, "flush");
    try {
      output.flush();
    } catch (IOException e) {
      throw noted(e);
    }
  }

  @Override
  public void shutdownOutput() throws IOException {
    Awaits.checkTask(transport.access, "shutdownOutput");
    try {
      output.shutdown();
    } catch (IOException e) {
      throw noted(e);
    }
  }

  @Override
  public void startTls(Tls tls) throws IOException {
    input.checkCaller("startTls");
    try {
      output.awaitTurn();
    } catch (IOException e) {
      throw noted(e);
    }
    output.push();
    Awaitable<SSLSession> handshake = transport.startTls(tls, input.unread());
    if (!transport.isClosing()) {
      input.dropUnread();
    }
    try {
      handshake.await();
    } catch (CancelledError cancelled) {
      abort();
      throw cancelled;
    } catch (IOException e) {
      throw noted(Rethrown.copyOf(e));
    } catch (Exception e) {
      throw Sneaky.<RuntimeException>rethrow(e);
    }
  }

  @Override
  public void close() {
    transport.access.check("close");
    output.push();
    if (input.hasUnread()) {
      transport.expectInput();
    }
    transport.close();
    input.close();
    output.onClosing();
    inputEnded.complete(null);
  }

  @Override
  public void abort() {
    transport.abort();
    close();
  }

  @Override
  public Awaitable<@Nullable Void> closed() {
    return closed.shield();
  }

  @Override
  public Awaitable<@Nullable Void> inputEnded() {
    return inputEnded.shield();
  }

  @Override
  public boolean isInputEnded() {
    transport.access.check("isInputEnded");
    return inputEnded.isDone() || transport.hasStoppedReading();
  }

  @Override
  public @Nullable IOException failure() {
    return transport.failure();
  }

  @Override
  public SocketAddress remoteAddress() {
    return transport.remoteAddress();
  }

  @Override
  public SocketAddress localAddress() {
    return transport.localAddress();
  }

  @Override
  public @Nullable SSLSession tlsSession() {
    return transport.tlsSession();
  }

  @Override
  public @Nullable String applicationProtocol() {
    return transport.applicationProtocol();
  }

  @Override
  public String toString() {
    return transport.toString();
  }

  /** Makes the connection once the transport is open, and passes its events on to it. */
  static final class StreamProtocol implements Protocol {
    private final Consumer<StreamConnection> whenConnected;
    private @Nullable StreamConnection connection;

    StreamProtocol(Consumer<StreamConnection> whenConnected) {
      this.whenConnected = whenConnected;
    }

    StreamConnection connection() {
      return requireNonNull(connection);
    }

    @Override
    public void connected(Transport transport) {
      connection = new StreamConnection((SocketTransport) transport);
      whenConnected.accept(connection);
    }

    @Override
    public void received(Transport transport, ByteBuffer data) {
      connection().input.received(data);
    }

    @Override
    public void endOfStream(Transport transport) {
      connection().input.endOfStream();
      connection().inputEnded.complete(null);
    }

    @Override
    public void pauseWriting(Transport transport) {
      connection().output.setPaused(true);
    }

    @Override
    public void resumeWriting(Transport transport) {
      connection().output.setPaused(false);
    }

    @Override
    public void closed(Transport transport, @Nullable IOException failure) {
      connection().input.wake();
      connection().output.onClosing();
      connection().inputEnded.complete(null);
      connection().closed.complete(null);
    }
  }
}

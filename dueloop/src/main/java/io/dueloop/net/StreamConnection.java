package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.internal.loop.TaskLifecycle;
import io.dueloop.internal.loop.World;
import io.dueloop.internal.socket.Ending;
import io.dueloop.internal.stream.ConnectionControl;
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
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A {@link Connection}: the calls of tasks, on the two halves that a protocol feeds. */
final class StreamConnection implements Connection, ConnectionControl {
  final StreamProtocol stream;
  private final SocketTransport transport;
  private final StreamInput input;
  private final StreamOutput output;

  /** Whether a server's handler has it, and has not ended. */
  private boolean inHandler;

  StreamConnection(StreamProtocol stream) {
    this.stream = stream;
    transport = stream.transport;
    input = stream.input;
    output = stream.output;
  }

  private StreamInput inputFor(String method) {
    input.checkCaller(method);
    stream.replying = false;
    return input;
  }

  private StreamOutput outputFor(String method) {
    Awaits.checkTask(transport.engine, method);
    stream.replying = stream.replying || !isCallerCancelling();
    return output;
  }

  private boolean isCallerCancelling() {
    TaskLifecycle tasks = transport.engine.taskLifecycle();
    return tasks != null && tasks.isCallerCancelling();
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    return inputFor("read").read(into);
  }

  @Override
  public byte[] readExactly(int count) throws IOException {
    return inputFor("readExactly").readExactly(count);
  }

  @Override
  public @Nullable String readLine() throws IOException {
    return inputFor("readLine").readLine();
  }

  @Override
  public byte @Nullable [] readUntil(byte[] delimiter) throws IOException {
    return inputFor("readUntil").readUntil(delimiter);
  }

  @Override
  public void write(ByteBuffer data) throws IOException {
    StreamOutput checked = outputFor("write");
    Require.given(data, "data");
    World world = transport.engine.world;
    if (world != null) {
      world.willWrite(data);
    }
    checked.write(data);
  }

  @Override
  public void write(byte[] data) throws IOException {
    write(ByteBuffer.wrap(Require.given(data, "data")));
  }

  @Override
  public void write(String text) throws IOException {
    write(Require.given(text, "text").getBytes(UTF_8));
  }

  @Override
  public long sendFile(FileChannel file, long position, long count) throws IOException {
    outputFor("sendFile").sendFile(new FileRegion(stream, file, position, count));
    return count;
  }

  @Override
  public void flush() throws IOException {
    Awaits.checkTask(transport.engine, "flush");
    output.flush();
  }

  @Override
  public void shutdownOutput() throws IOException {
    Awaits.checkTask(transport.engine, "shutdownOutput");
    output.shutdown();
  }

  @Override
  public void startTls(Tls tls) throws IOException {
    input.checkCaller("startTls");
    output.awaitTurn();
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
      throw stream.blame(Rethrown.copyOf(e));
    } catch (Exception e) {
      throw Sneaky.<RuntimeException>rethrow(e);
    }
  }

  @Override
  public void close() {
    transport.engine.check("close");
    Ending ending = isCallerCancelling() ? Ending.UNCONFIRMED : Ending.COMPLETE;
    if (inHandler) {
      transport.closeSoon(ending); // This may be try-with-resources, on the way to a throw.
    } else {
      if (!stream.replying || input.hasShownEnd() || ending != Ending.COMPLETE) {
        // A read has told the user how things stand, or the user has given up.
        transport.lost.seen();
      }
      transport.close(ending);
    }
    closeHalves();
  }

  void handlerBegins() {
    inHandler = true;
  }

  /** Closes it. Unless the handler has returned, the peer must not take the stream for whole. */
  void handlerEnded(boolean returned) {
    inHandler = false;
    transport.close(
        returned ? Ending.COMPLETE : stream.replying ? Ending.CUT_SHORT : Ending.UNCONFIRMED);
    closeHalves();
  }

  private void closeHalves() {
    input.close();
    output.onClosing();
    stream.inputEnded.complete(null);
  }

  @Override
  public void abort() {
    transport.abort();
    close();
  }

  @Override
  public Awaitable<@Nullable Void> closed() {
    return stream.closed.shield();
  }

  @Override
  public Awaitable<@Nullable Void> inputEnded() {
    return stream.inputEnded.shield();
  }

  @Override
  public boolean isInputEnded() {
    transport.engine.check("isInputEnded");
    return stream.inputEnded.isDone() || transport.hasStoppedReading();
  }

  @Override
  public @Nullable IOException failure() {
    return transport.failure() == null ? null : transport.failureOrClosed();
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
  public boolean canWriteAtOnce(int size) {
    return output.canWriteAtOnce(size);
  }

  @Override
  public void expectMoreOutput() {
    output.postponePush();
  }

  @Override
  public void whenReadable(Promise<Boolean> readable) {
    stream.replying = false;
    input.whenReadable(readable);
  }

  @Override
  public long probeOutput() {
    transport.socket.probe();
    return transport.socket.lastSent();
  }

  @Override
  public boolean hasUnread() {
    return input.hasUnread();
  }

  @Override
  public boolean probeInput() {
    transport.socket.probe();
    return input.hasUnread();
  }

  @Override
  public void closeCutShort() {
    transport.close(Ending.CUT_SHORT);
    closeHalves();
  }

  @Override
  public void relyOnAnswers() {
    transport.lost.seen();
  }

  @Override
  public IOException blame(IOException error) {
    return stream.blame(error);
  }

  @Override
  public boolean caused(Throwable error) {
    return stream.caused(error);
  }

  @Override
  public String toString() {
    return transport.toString();
  }
}

package io.dueloop.sim.internal.net;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.SelectableChannel;

/** The streams of a connection's {@code socket()}. */
final class ViewStreams {
  private ViewStreams() {}

  static void checkBlocking(SelectableChannel channel) {
    if (!channel.isBlocking()) {
      throw new IllegalBlockingModeException();
    }
  }

  static final class In extends InputStream {
    private final SimSocketChannel channel;

    In(SimSocketChannel channel) {
      this.channel = channel;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      ByteBuffer into = ByteBuffer.wrap(bytes, offset, length);
      if (length == 0) {
        return 0;
      }
      checkBlocking(channel);
      return channel.read(into, channel.state().timeoutMillis);
    }

    @Override
    public int available() throws IOException {
      return channel.available();
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }

  static final class Out extends OutputStream {
    private final SimSocketChannel channel;

    Out(SimSocketChannel channel) {
      this.channel = channel;
    }

    @Override
    public void write(int one) throws IOException {
      write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      ByteBuffer data = ByteBuffer.wrap(bytes, offset, length);
      if (length > 0) {
        checkBlocking(channel);
        if (channel.outputShutDown) {
          throw new ClosedChannelException();
        }
        channel.write(data);
      }
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}

package io.dueloop.sim.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;

/** A pipe between the threads of one process. Its bytes take no time, and are no events. */
final class SimPipe extends Pipe {
  /** As on Linux. */
  private static final int CAPACITY = 64 << 10;

  private final SocketStack stack;
  private final ByteBuffer bytes = ByteBuffer.allocate(CAPACITY);
  private final Source source;
  private final Sink sink;

  SimPipe(SocketStack stack) {
    this.stack = stack;
    source = new Source();
    sink = new Sink();
  }

  @Override
  public SourceChannel source() {
    return source;
  }

  @Override
  public SinkChannel sink() {
    return sink;
  }

  private void changed() {
    source.watchers.changed();
    sink.watchers.changed();
  }

  private static int move(ByteBuffer from, ByteBuffer into) {
    int count = Math.min(from.remaining(), into.remaining());
    into.put(from.slice(from.position(), count));
    from.position(from.position() + count);
    return count;
  }

  private final class Source extends SourceChannel implements Selectable {
    final Watchers watchers = new Watchers();

    Source() {
      super(stack);
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
      SocketStack.checkWritable(into);
      stack.check(this);
      if (!into.hasRemaining() || !stack.awaitIfBlocking(this, SelectionKey.OP_READ, 0, "Read")) {
        return 0;
      }
      int count = move(bytes.flip(), into);
      bytes.compact();
      changed();
      return count > 0 ? count : -1;
    }

    @Override
    public long read(ByteBuffer[] buffers, int offset, int length) throws IOException {
      return Vectors.scatter(this, buffers, offset, length);
    }

    @Override
    public long read(ByteBuffer[] buffers) throws IOException {
      return read(buffers, 0, buffers.length);
    }

    @Override
    public int readyOps() {
      return bytes.position() > 0 || !sink.isOpen() ? SelectionKey.OP_READ : 0;
    }

    @Override
    public Watchers watchers() {
      return watchers;
    }

    @Override
    protected void implCloseSelectableChannel() {
      changed();
    }

    @Override
    protected void implConfigureBlocking(boolean block) {}
  }

  private final class Sink extends SinkChannel implements Selectable {
    final Watchers watchers = new Watchers();
    private final Writes writes = new Writes(stack, this, this::writeSome);

    Sink() {
      super(stack);
    }

    @Override
    public int write(ByteBuffer data) throws IOException {
      stack.check(this);
      return writes.write(data, isBlocking());
    }

    private int writeSome(ByteBuffer data) throws IOException {
      if (!source.isOpen() && data.hasRemaining()) {
        throw new IOException("Broken pipe");
      }
      int count = move(data, bytes);
      changed();
      return count;
    }

    @Override
    public long write(ByteBuffer[] buffers, int offset, int length) throws IOException {
      return Vectors.gather(this, isBlocking(), buffers, offset, length);
    }

    @Override
    public long write(ByteBuffer[] buffers) throws IOException {
      return write(buffers, 0, buffers.length);
    }

    @Override
    public int readyOps() {
      return bytes.hasRemaining() || !source.isOpen() ? SelectionKey.OP_WRITE : 0;
    }

    @Override
    public Watchers watchers() {
      return watchers;
    }

    @Override
    protected void implCloseSelectableChannel() {
      changed();
    }

    @Override
    protected void implConfigureBlocking(boolean block) {}
  }
}

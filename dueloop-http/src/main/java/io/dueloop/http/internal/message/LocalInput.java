package io.dueloop.http.internal.message;

import io.dueloop.http.BodyWriter;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.net.AsyncOutput;
import io.dueloop.sync.AsyncStream;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a body that this process has made, as a test of a handler or a middleware does. */
final class LocalInput extends BodyInput {
  private static final int BLOCK = 64 << 10;

  private final BodyWriter writer;
  private @Nullable AsyncStream<byte[]> blocks;

  LocalInput(BodyWriter writer) {
    super(Integer.MAX_VALUE, -1);
    this.writer = writer;
  }

  static LocalInput of(byte[] bytes) {
    return new LocalInput(out -> out.write(bytes));
  }

  static LocalInput of(Path path) {
    return new LocalInput(
        out -> {
          try (FileChannel file = Async.toThread(() -> FileChannel.open(path))) {
            ByteBuffer block = ByteBuffer.allocate(BLOCK);
            while (Async.toThread(() -> file.read(block.clear())) >= 0) {
              out.write(block.flip());
            }
          }
        });
  }

  @Override
  protected boolean fetch(ByteQueue into) throws IOException {
    if (blocks == null) {
      blocks = AsyncStream.generate(emitter -> new Emitting(emitter).run(writer));
    }
    byte[] block;
    try {
      block = blocks.next();
    } catch (IOException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException("The body's writer threw " + e, e);
    }
    if (block != null) {
      into.add(ByteBuffer.wrap(block));
    }
    return block != null;
  }

  @Override
  protected void finished(boolean atEnd) {
    if (blocks != null) {
      blocks.close();
    }
  }

  private static final class Emitting implements AsyncOutput {
    private final Consumer<byte[]> emitter;
    private boolean aborted;

    Emitting(Consumer<byte[]> emitter) {
      this.emitter = emitter;
    }

    void run(BodyWriter writer) throws Exception {
      writer.writeTo(this);
      if (aborted) {
        throw new IOException("The body was aborted by its writer.");
      }
    }

    @Override
    public void abort() {
      aborted = true;
    }

    @Override
    public void write(ByteBuffer data) {
      while (data.hasRemaining()) {
        byte[] block = new byte[Math.min(data.remaining(), BLOCK)];
        data.get(block);
        emitter.accept(block);
      }
    }

    @Override
    public void shutdownOutput() {}

    @Override
    public void close() {}
  }
}

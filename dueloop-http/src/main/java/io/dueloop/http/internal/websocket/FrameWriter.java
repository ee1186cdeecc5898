package io.dueloop.http.internal.websocket;

import io.dueloop.internal.stream.Entropy;
import io.dueloop.net.Connection;
import io.dueloop.sync.AsyncLock;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/**
 * Writes frames, each in one write, so that control frames can go between any two.
 *
 * <p>Only a small message is written by its sender, since a connection takes that whole or not at
 * all. All else is written by a task that nothing cancels but the connection's end. So a message is
 * never torn, and the reader never waits for the peer to take a pong.
 */
final class FrameWriter {
  static final int TEXT = 1;
  static final int BINARY = 2;
  private static final int CONTINUATION = 0;
  private static final int CLOSE = 8;
  private static final int PING = 9;
  private static final int PONG = 10;
  private static final int FINAL = 0x80;
  private static final byte[] EMPTY = {};

  /** With its header, it fits the default high-water mark. */
  private static final int SMALL = (64 << 10) - 8;

  /**
   * The largest frame, and the bytes between two pings. The kernel may hold megabytes, so it is the
   * answers to pings among the data that show a slow reader to be alive.
   */
  private static final int FRAGMENT = 256 << 10;

  /** A peer that sends more pings than it takes pongs gets answers to the latest. */
  private static final int MOST_CONTROL_FRAMES = 32;

  private final Connection connection;
  private final boolean masks;
  private final Runnable onProgress;
  private final Consumer<IOException> onFailure;

  /** Held from a message's first frame to its last. */
  private final AsyncLock turn = new AsyncLock();

  private final ArrayDeque<ByteBuffer> controlFrames = new ArrayDeque<>(0);
  private boolean sendsControlFrames;
  private boolean closeWritten;
  private int sincePing;
  private int writesUnderWay;
  private boolean wasHeldUp;

  FrameWriter(
      Connection connection, boolean masks, Runnable onProgress, Consumer<IOException> onFailure) {
    this.connection = connection;
    this.masks = masks;
    this.onProgress = onProgress;
    this.onFailure = onFailure;
  }

  /** Suspends until it is the message's turn. If it is cancelled, nothing of it is sent. */
  void send(int opcode, byte[] payload) throws IOException {
    turn.acquire();
    boolean handedOver = false;
    try {
      if (payload.length <= SMALL) {
        writeData(frame(FINAL | opcode, payload));
      } else {
        connection.write(EMPTY); // It waits for room, and throws if the connection has ended.
        ArrayDeque<ByteBuffer> frames = fragments(opcode, payload);
        inBackground(
            () -> {
              while (!frames.isEmpty()) {
                writeData(frames.remove());
              }
            },
            turn::release);
        handedOver = true;
      }
    } finally {
      if (!handedOver) {
        turn.release();
      }
    }
  }

  private ArrayDeque<ByteBuffer> fragments(int opcode, byte[] payload) {
    ArrayDeque<ByteBuffer> frames = new ArrayDeque<>();
    for (int at = 0, size; at < payload.length; at += size) {
      size = Math.min(FRAGMENT, payload.length - at);
      int first = (at == 0 ? opcode : CONTINUATION) | (at + size == payload.length ? FINAL : 0);
      frames.add(frame(first, payload, at, size));
    }
    return frames;
  }

  private void writeData(ByteBuffer frame) throws IOException {
    if (sincePing >= FRAGMENT) {
      write(frame(FINAL | PING, EMPTY));
      sincePing = 0;
    }
    sincePing += frame.remaining();
    write(frame);
  }

  private void write(ByteBuffer frame) throws IOException {
    writesUnderWay++;
    try {
      connection.write(frame);
    } finally {
      writesUnderWay--;
    }
    if (wasHeldUp) {
      wasHeldUp = false;
      onProgress.run();
    }
  }

  /** Whether a write waits for the peer. If so, the end of that wait will count as progress. */
  boolean checkHeldUp() {
    wasHeldUp = writesUnderWay > 0;
    return wasHeldUp;
  }

  void ping() {
    sendControl(frame(FINAL | PING, EMPTY));
  }

  void pong(byte[] payload) {
    sendControl(frame(FINAL | PONG, payload));
  }

  private void sendControl(ByteBuffer frame) {
    if (controlFrames.size() == MOST_CONTROL_FRAMES) {
      controlFrames.remove();
    }
    controlFrames.add(frame);
    if (!sendsControlFrames) {
      sendsControlFrames = true;
      inBackground(
          () -> {
            while (!closeWritten && !controlFrames.isEmpty()) {
              write(controlFrames.remove());
            }
            sendsControlFrames = false;
          },
          () -> {});
    }
  }

  /** Sends a close frame after all earlier messages, and calls back once the kernel has it. */
  void close(byte[] payload, Runnable whenSent) {
    inBackground(
        () -> {
          turn.withLock(
              () -> {
                closeWritten = true;
                write(frame(FINAL | CLOSE, payload));
              });
          connection.flush();
          whenSent.run();
        },
        () -> {});
  }

  private void inBackground(Action<IOException> writes, Runnable afterwards) {
    boolean[] completed = {false};
    Async.spawn(
            "websocket-writer",
            () -> {
              try {
                Async.uncancellable(writes);
              } catch (IOException e) {
                onFailure.accept(e);
              }
              completed[0] = true;
            })
        .onDone(
            () -> {
              if (!completed[0]) {
                connection.abort(); // No frame may follow a message that lacks its end.
              }
              afterwards.run();
            });
  }

  private ByteBuffer frame(int first, byte[] payload) {
    return frame(first, payload, 0, payload.length);
  }

  private ByteBuffer frame(int first, byte[] payload, int from, int size) {
    int maskBit = masks ? 0x80 : 0;
    ByteBuffer frame = ByteBuffer.allocate(14 + size).put((byte) first);
    if (size < 126) {
      frame.put((byte) (maskBit | size));
    } else if (size < 1 << 16) {
      frame.put((byte) (maskBit | 126)).putShort((short) size);
    } else {
      frame.put((byte) (maskBit | 127)).putLong(size);
    }
    if (!masks) {
      return frame.put(payload, from, size).flip();
    }
    byte[] mask = new byte[4];
    Entropy.source().nextBytes(mask);
    byte[] bytes = frame.put(mask).array();
    int start = frame.position();
    for (int i = 0; i < size; i++) {
      bytes[start + i] = (byte) (payload[from + i] ^ mask[i & 3]);
    }
    return frame.position(start + size).flip();
  }
}

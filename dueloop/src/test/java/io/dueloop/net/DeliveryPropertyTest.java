package io.dueloop.net;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.testing.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * One oracle for all the ways in which a stream can end. A server's handler writes to a reader on
 * another loop, which is slow, pauses and sends late bytes. The handler's writes time out, and it
 * returns, throws or is cancelled, while its server or its loop closes.
 *
 * <p>Either the reader gets every byte of the writes that returned, and a clean end, or the
 * writer's side was told, and under TLS the reader too. The seed fixes the script but not the
 * timing, so the oracle holds for any timing. {@code -Ddueloop.seeds} tries more scripts.
 */
class DeliveryPropertyTest extends NetFixture {
  private static final int SEEDS = Integer.getInteger("dueloop.seeds", 25);
  private static final byte[] STREAM = noise(3 << 20);

  private enum Finish {
    RETURN,
    CLOSE,
    HALF_CLOSE,
    THROW,
    WAIT_TO_BE_CANCELLED
  }

  private enum Stop {
    AFTER_THE_READER,
    SERVER_CLOSES,
    LOOP_CLOSES,
    LOOP_CLOSES_WITH_NO_TIME
  }

  @ParameterizedTest
  @EnumSource
  void everyByteArrivesWithACleanEndOrElseTheLossIsTold(Security security) throws Exception {
    NetOptions server = security.server();
    NetOptions client = security.client();
    Map<Boolean, Integer> byWholeness = new HashMap<>();
    for (int seed = 0; seed < SEEDS; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      Writer writer = new Writer(random.split());
      Reader reader = new Reader(random.split());
      play(writer, reader, random.nextBoolean() ? small(server) : server, small(client));

      String which = "seed " + seed + ": " + writer + "; " + reader;
      byte[] got = reader.received.toByteArray();
      assertSameBytes(got, Arrays.copyOf(STREAM, got.length));
      boolean whole = got.length == writer.written && reader.failure == null;
      boolean reported = !takeFailures().isEmpty();
      if (!whole) {
        assertThat(reported || !writer.finished).as("the writer was told, %s", which).isTrue();
      }
      if (security != Security.NONE && reader.failure == null) {
        assertThat(whole && writer.finished).as("a clean end is true, %s", which).isTrue();
      }
      if (writer.finished && writer.stop != Stop.LOOP_CLOSES_WITH_NO_TIME) {
        assertThat(whole && !reported).as("nothing stood in the way, %s", which).isTrue();
      }
      byWholeness.merge(whole, 1, Integer::sum);
    }
    assertThat(byWholeness).containsKeys(true, false);
  }

  private void play(Writer writer, Reader reader, NetOptions server, NetOptions client)
      throws Exception {
    CompletableFuture<SocketAddress> address = new CompletableFuture<>();
    EventLoop writersLoop = realLoop();
    Future<?> writing =
        Threads.inBackground(
            () -> {
              Async.run(writersLoop, () -> writer.serve(server, address, reader));
              return writersLoop.close(
                  writer.stop == Stop.LOOP_CLOSES_WITH_NO_TIME ? ofMillis(1) : ofSeconds(20));
            });
    run(() -> reader.read(Async.await(address), client));
    writing.get(30, SECONDS);
  }

  private static final class Writer {
    private final SplittableRandom random;
    private final Finish finish;
    private final Stop stop;
    private int written;

    /** Otherwise the handler was told, by an exception or a cancellation. */
    private boolean finished;

    Writer(SplittableRandom random) {
      this.random = random;
      finish = List.of(Finish.values()).get(random.nextInt(Finish.values().length));
      stop = List.of(Stop.values()).get(random.nextInt(Stop.values().length));
    }

    void serve(NetOptions options, CompletableFuture<SocketAddress> address, Reader reader)
        throws Exception {
      Promise<Boolean> wrote = new Promise<>(EventLoop.current());
      Server server =
          Net.listen(
              ANY_PORT,
              options,
              peer -> {
                try {
                  Async.await(reader.connected.copy());
                  write(peer);
                  wrote.complete(true);
                  finish(peer);
                } finally {
                  wrote.complete(true);
                }
              });
      address.complete(server.address());
      Async.await(reader.connected.copy());
      if (stop != Stop.AFTER_THE_READER && random.nextInt(4) == 0) {
        Async.sleep(ofMillis(5));
      } else {
        wrote.await();
      }
      if (stop == Stop.SERVER_CLOSES || finish == Finish.WAIT_TO_BE_CANCELLED) {
        server.close();
      }
      if (stop == Stop.AFTER_THE_READER) {
        Async.await(reader.ended.copy());
      }
    }

    private void write(Connection peer) throws IOException {
      for (int writes = random.nextInt(8); writes > 0; writes--) {
        int size = 1 + random.nextInt(new int[] {100, 60_000, 400_000}[random.nextInt(3)]);
        ByteBuffer data = ByteBuffer.wrap(STREAM, written, size);
        try {
          Async.timeout(ofMillis(random.nextInt(4) == 0 ? 1 : 20_000), () -> peer.write(data));
          written += size;
        } catch (TimeoutException e) {
          if (peer.failure() != null) {
            assertThat(size).as("a write that fails the output").isGreaterThan(64 << 10);
            throw peer.failure();
          }
        }
      }
    }

    private void finish(Connection peer) throws IOException {
      switch (finish) {
        case RETURN -> {}
        case CLOSE -> peer.close();
        case HALF_CLOSE -> peer.shutdownOutput();
        case THROW -> throw new IllegalStateException("thrown by the test");
        case WAIT_TO_BE_CANCELLED -> Async.sleep(ofSeconds(60));
      }
      finished = true;
    }

    @Override
    public String toString() {
      return "wrote " + written + ", " + finish + ", " + stop + ", finished " + finished;
    }
  }

  private static final class Reader {
    private final SplittableRandom random;
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final CompletableFuture<Boolean> connected = new CompletableFuture<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private IOException failure;

    Reader(SplittableRandom random) {
      this.random = random;
    }

    void read(SocketAddress address, NetOptions options) throws IOException {
      Connection connection = Net.connect(address, options);
      connected.complete(true);
      boolean chatty = random.nextBoolean();
      ByteBuffer buffer = ByteBuffer.allocate(1 + random.nextInt(20_000, 100_000));
      try {
        Async.sleep(ofMillis(random.nextInt(40)));
        do {
          received.write(buffer.array(), 0, buffer.position());
          if (random.nextInt(8) == 0) {
            Async.sleep(ofMillis(random.nextInt(10)));
          }
          if (chatty && !connection.isInputEnded()) {
            sendLateByte(connection);
          }
        } while (connection.read(buffer.clear()) >= 0);
      } catch (IOException e) {
        failure = e;
      } finally {
        connection.abort();
        ended.complete(true);
      }
    }

    private static void sendLateByte(Connection connection) {
      try {
        connection.write("x");
        connection.flush();
      } catch (IOException writerHasGone) {
        // The reads that follow show what that did to the stream.
      }
    }

    @Override
    public String toString() {
      return "read " + received.size() + ", then " + (failure != null ? failure : "a clean end");
    }
  }
}

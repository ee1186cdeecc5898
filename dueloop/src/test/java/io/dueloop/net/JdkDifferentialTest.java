package io.dueloop.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Plays a random script twice against a JDK socket: once from another JDK socket, and once from a
 * {@link Connection}. Each step ends before the next begins, and a script sends so little that the
 * kernel delivers each write at once. So the outcome does not depend on timing.
 */
class JdkDifferentialTest extends NetFixture {
  private static final int SCRIPTS = 60;
  private static final int MOST_WRITES = 4;
  private static final byte[] STREAM = noise(40_000);

  private enum Op {
    WRITE,
    READ,
    HALF_CLOSE,
    CLOSE,
    RESET
  }

  private record Step(boolean byPeer, Op op, int size) {}

  private static List<Step> script(long seed) {
    Random random = new Random(seed * 7919);
    List<Step> steps = new ArrayList<>();
    for (int left = 4 + random.nextInt(10); left > 0; left--) {
      boolean byPeer = random.nextBoolean();
      int dice = random.nextInt(byPeer ? 16 : 14);
      Op op =
          dice < 9
              ? Op.WRITE
              : dice < 12
                  ? Op.READ
                  : dice < 13 ? Op.HALF_CLOSE : random.nextBoolean() ? Op.CLOSE : Op.RESET;
      steps.add(new Step(byPeer, op, 1 + random.nextInt(random.nextBoolean() ? 100 : 20_000)));
    }
    return steps;
  }

  @ParameterizedTest
  @EnumSource
  void weDeliverEveryByteThatAJdkSocketDoes(Security security) throws Exception {
    SSLContext client = Certificates.client();
    SSLContext server = Certificates.server();
    long[] delivered = {0};
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      for (int seed = 0; seed < SCRIPTS; seed++) {
        List<Step> script = script(seed);
        String which = "seed " + seed + ": " + script;
        run(
            () -> {
              End theirs =
                  new JdkEnd(new Socket(LOOPBACK, listener.getLocalPort()), security, client, true);
              End theirPeer = new JdkEnd(listener.accept(), security, server, false);
              Task<?> greeting = Async.spawn(theirPeer::greet);
              theirs.greet();
              greeting.await();
              play(script, theirs, theirPeer);

              NetOptions options =
                  security == Security.NONE ? PLAIN : PLAIN.withTls(Tls.client(client));
              Task<Connection> connecting =
                  Async.spawn(() -> Net.connect(listener.getLocalSocketAddress(), options));
              End ourPeer = new JdkEnd(Async.toThread(listener::accept), security, server, false);
              greeting = Async.spawn(ourPeer::greet);
              End ours = new OurEnd(connecting.await());
              ours.greet();
              greeting.await();
              play(script, ours, ourPeer);

              assertNoLess(ours, theirs, "received, " + which);
              // A reset may drop output. And we read ahead, so we see sooner than the JDK that a
              // TLS 1.2 peer has closed both directions.
              if (!ours.wasReset && !(security == Security.TLS_12 && ourPeer.halfClosedEarly)) {
                assertNoLess(ourPeer, theirPeer, "sent, " + which);
              }
              delivered[0] += theirs.received.size();
            });
      }
    }
    assertThat(takeFailures()).allMatch(failure -> failure.message().contains("were lost"));
    assertThat(delivered[0]).isGreaterThan(SCRIPTS * 1_000L);
  }

  private static void assertNoLess(End end, End reference, String what) {
    assertThat(end.received.size()).as(what).isGreaterThanOrEqualTo(reference.received.size());
    assertSameBytes(end.received.toByteArray(), Arrays.copyOf(STREAM, end.received.size()));
  }

  private static void play(List<Step> script, End subject, End peer) throws Exception {
    for (Step step : script) {
      (step.byPeer() ? peer : subject).play(step, step.byPeer() ? subject : peer);
    }
    peer.halfClosedEarly = peer.halfClosed;
    subject.play(new Step(false, Op.HALF_CLOSE, 0), peer);
    for (End end : List.of(peer, subject)) {
      end.receive(Integer.MAX_VALUE);
      end.close();
    }
  }

  /** One side, which writes {@link #STREAM} from its start. A failure ends only that step. */
  private abstract static class End {
    final ByteArrayOutputStream received = new ByteArrayOutputStream();
    int written;
    int writes;
    boolean halfClosed;
    boolean halfClosedEarly;
    boolean closed;
    boolean wasReset;

    abstract void write(byte[] data) throws Exception;

    abstract int read(byte[] into) throws Exception;

    abstract void halfClose() throws Exception;

    abstract void close() throws Exception;

    abstract void reset() throws Exception;

    /** Finishes the handshake, and all that follows it. */
    abstract void greet() throws Exception;

    final void play(Step step, End other) throws Exception {
      if (closed) {
        return;
      }
      try {
        switch (step.op()) {
          case WRITE -> {
            if (!halfClosed && writes++ < MOST_WRITES) {
              int end = Math.min(written + step.size(), STREAM.length);
              write(Arrays.copyOfRange(STREAM, written, end));
              written = end;
            }
          }
          case READ -> receive(Math.min(received.size() + step.size(), other.written));
          case HALF_CLOSE -> {
            halfClosed = true;
            halfClose();
          }
          case CLOSE -> {
            closed = true;
            close();
          }
          case RESET -> {
            closed = true;
            wasReset = true;
            reset();
          }
        }
      } catch (IOException e) {
        writes = MOST_WRITES;
      }
    }

    final void receive(int total) throws Exception {
      try {
        while (!closed && received.size() < total) {
          byte[] chunk = new byte[Math.min(total - received.size(), STREAM.length)];
          int count = read(chunk);
          if (count < 0) {
            return;
          }
          received.write(chunk, 0, count);
        }
      } catch (SocketTimeoutException hung) {
        throw new AssertionError(hung);
      } catch (IOException e) {
        // How the stream ends is not compared, only what came before.
      }
    }
  }

  /** Only reads leave the loop, so a connection often finds several of its steps done at once. */
  private static final class JdkEnd extends End {
    private final Socket raw;
    private final Socket socket;

    JdkEnd(Socket raw, Security security, SSLContext context, boolean client) throws IOException {
      this.raw = raw;
      raw.setTcpNoDelay(true);
      raw.setSoTimeout(20_000);
      socket =
          security == Security.NONE
              ? raw
              : context.getSocketFactory().createSocket(raw, "localhost", raw.getPort(), true);
      if (socket instanceof SSLSocket tls) {
        tls.setUseClientMode(client);
        tls.setEnabledProtocols(new String[] {security.version});
      }
    }

    @Override
    void greet() throws Exception {
      Async.toThread(() -> write(new byte[1]));
      assertThat(read(new byte[1])).isOne();
    }

    @Override
    void write(byte[] data) throws IOException {
      socket.getOutputStream().write(data);
    }

    @Override
    int read(byte[] into) throws Exception {
      return Async.toThread(() -> socket.getInputStream().read(into));
    }

    @Override
    void halfClose() throws IOException {
      socket.shutdownOutput();
    }

    @Override
    void close() throws IOException {
      try (raw) {
        raw.setSoTimeout(0); // With a time-out, closing an SSLSocket waits for the peer.
        socket.close();
      } catch (IOException peerHasLeft) {
        assertThat(raw.isClosed()).isTrue();
      }
    }

    @Override
    void reset() throws IOException {
      raw.setSoLinger(true, 0);
      raw.close();
    }
  }

  private static final class OurEnd extends End {
    private final Connection connection;

    OurEnd(Connection connection) {
      this.connection = connection;
    }

    @Override
    void greet() throws IOException {
      write(new byte[1]);
      connection.readExactly(1);
    }

    @Override
    void write(byte[] data) throws IOException {
      connection.write(data);
      Async.yieldNow(); // Sends a small write.
    }

    @Override
    int read(byte[] into) throws IOException {
      return connection.read(ByteBuffer.wrap(into));
    }

    @Override
    void halfClose() throws IOException {
      connection.shutdownOutput();
    }

    @Override
    void close() {
      connection.close();
    }

    @Override
    void reset() {
      connection.abort();
    }
  }
}

package io.dueloop.stress;

import static java.time.Duration.ofNanos;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.net.Connection;
import io.dueloop.task.Action;
import io.dueloop.task.Task;
import io.dueloop.task.Timeout;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLContext;

/** One visit to the TLS echo server through the JDK's sockets, and the echo servers' handler. */
record EchoClient(SocketAddress server, SSLContext tls, Tally tally) implements Action<Exception> {
  /** A first byte that has the server cancel its handler at a random moment. */
  private static final byte DOOMED = 1;

  static void serve(Connection peer) throws IOException {
    byte[] first = peer.readExactly(1);
    Handle doom =
        EventLoop.current()
            .callLater(
                first[0] == DOOMED
                    ? ofNanos(ThreadLocalRandom.current().nextInt(3_000_000))
                    : Timeout.NEVER,
                Task.current()::cancel);
    try {
      peer.write(first);
      ByteBuffer buffer = ByteBuffer.allocate(ThreadLocalRandom.current().nextInt(500, 50_000));
      while (peer.read(buffer.clear()) >= 0) {
        peer.write(buffer.flip());
      }
    } finally {
      doom.cancel();
    }
  }

  @Override
  public void run() throws IOException, InterruptedException {
    boolean doomed = ThreadLocalRandom.current().nextInt(4) == 0;
    byte[] sent = Misdeed.noise(150_000);
    sent[0] = doomed ? DOOMED : 0;
    Misdeed misdeed = Misdeed.any();
    try (Socket plain = Misdeed.connect(server)) {
      if (misdeed != Misdeed.NONE && ThreadLocalRandom.current().nextInt(4) == 0) {
        misdeed.commit(plain);
        tally.count("visits to the echo that never shook hands", 1);
        return;
      }
      Socket secure =
          tls.getSocketFactory().createSocket(plain, "127.0.0.1", plain.getPort(), false);
      try {
        secure.getOutputStream().write(sent);
        if (misdeed.commit(misdeed == Misdeed.HALF_CLOSE ? secure : plain)) {
          tally.check(
              compare(secure.getInputStream(), sent) == sent.length || doomed,
              "the echo was cut short");
        }
      } catch (IOException cut) {
        if (!doomed) {
          throw cut;
        }
      }
    }
    tally.count("visits to the echo, " + (doomed ? "handler cancelled" : "misdeed " + misdeed), 1);
  }

  /** Returns how many bytes came back. */
  private int compare(InputStream input, byte[] sent) throws IOException {
    byte[] buffer = new byte[16 << 10];
    int total = 0;
    for (int count; total < sent.length && (count = input.read(buffer)) >= 0; total += count) {
      tally.check(
          Arrays.equals(buffer, 0, count, sent, total, total + count), "an echoed byte differs");
      tally.count("echoed bytes matched", count);
    }
    return total;
  }
}

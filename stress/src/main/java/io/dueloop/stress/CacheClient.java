package io.dueloop.stress;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dueloop.task.Action;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** One visit to the cache server: a value is set and read back several times, in one pipeline. */
record CacheClient(SocketAddress server, String prefix, Tally tally) implements Action<Exception> {
  private static final Duration LIFE = Duration.ofSeconds(5);
  private static final String NIL = "$-1\r\n";

  @Override
  public void run() throws IOException, InterruptedException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    String key = prefix + ":" + random.nextLong();
    String value = HexFormat.of().formatHex(Misdeed.noise(15_000));
    int reads = random.nextInt(1, 100);
    Misdeed misdeed = Misdeed.any();
    long started = System.nanoTime();
    try (Socket socket = Misdeed.connect(server)) {
      String requests =
          "SET %s %s EX %d\r\n".formatted(key, value, LIFE.toSeconds())
              + ("GET " + key + "\r\n").repeat(reads)
              + "EXPIRE "
              + key
              + " 1\r\nBLPOP none 0.001\r\n";
      socket.getOutputStream().write(requests.getBytes(US_ASCII));
      if (misdeed.commit(socket)) {
        checkReplies(socket.getInputStream(), value, reads, started);
      }
    }
    tally.count("visits to the cache, misdeed " + misdeed, 1);
  }

  /** On a busy machine a visit may outlast its key. Only then is nil the right reply. */
  private void checkReplies(InputStream in, String value, int reads, long started)
      throws IOException {
    tally.check(read(in, 5).equals("+OK\r\n"), "the cache did not take a value");
    String expected = "$%d\r\n%s\r\n".formatted(value.length(), value);
    for (int i = 0; i < reads; i++) {
      String start = read(in, NIL.length());
      if (start.equals(NIL)) {
        tally.check(System.nanoTime() - started >= LIFE.toNanos(), "a key expired early");
        tally.count("visits to the cache that outlasted their key", 1);
        return;
      }
      tally.check(
          expected.equals(start + read(in, expected.length() - NIL.length())),
          "the cache gave a wrong reply");
      tally.count("bytes of the cache's replies matched", expected.length());
    }
  }

  private static String read(InputStream in, int length) throws IOException {
    return new String(in.readNBytes(length), US_ASCII);
  }
}

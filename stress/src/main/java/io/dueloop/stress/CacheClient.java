package io.dueloop.stress;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dueloop.task.Action;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** One visit to the cache server: a value is set and read back several times, in one pipeline. */
record CacheClient(SocketAddress server, String prefix, Tally tally) implements Action<Exception> {
  @Override
  public void run() throws IOException, InterruptedException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    String key = prefix + ":" + random.nextLong();
    String value = HexFormat.of().formatHex(Misdeed.noise(15_000));
    int reads = random.nextInt(1, 100);
    Misdeed misdeed = Misdeed.any();
    try (Socket socket = Misdeed.connect(server)) {
      String requests =
          "SET %s %s EX 5\r\n".formatted(key, value)
              + ("GET " + key + "\r\n").repeat(reads)
              + "EXPIRE "
              + key
              + " 1\r\nBLPOP none 0.001\r\n";
      socket.getOutputStream().write(requests.getBytes(US_ASCII));
      String expected = "+OK\r\n" + "$%d\r\n%s\r\n".formatted(value.length(), value).repeat(reads);
      if (misdeed.commit(socket)) {
        tally.check(
            new String(socket.getInputStream().readNBytes(expected.length()), US_ASCII)
                .equals(expected),
            "the cache gave a wrong reply");
        tally.count("bytes of the cache's replies matched", expected.length());
      }
    }
    tally.count("visits to the cache, misdeed " + misdeed, 1);
  }
}

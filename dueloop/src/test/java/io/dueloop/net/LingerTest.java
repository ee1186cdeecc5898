package io.dueloop.net;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.task.Async;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Closing while the peer is still sending. */
class LingerTest extends NetFixture {
  private static void refuse(Connection connection) throws IOException {
    connection.readLine();
    connection.write("refused\n");
    connection.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "TLS_13"})
  void aLastReplyReachesAPeerThatSendsItsWholeRequestBeforeItReads(Security security)
      throws Exception {
    run(
        () -> {
          Pair pair = pair(security);
          pair.client().write("header\nthe start of the body");
          refuse(pair.server());
          pair.client().write(new byte[8 << 20]);
          assertThat(readAll(pair.client())).asString().isEqualTo("refused\n");
          pair.client().close();
          pair.server().closed().await();
          assertThat(pair.server().failure()).isNull();
        });
  }

  /** A Unix-domain socket delivers within the write, so the clock cannot jump past a byte. */
  @ParameterizedTest
  @CsvSource({"'', 0, 0", "unread, 0, 1000", "unread, 3, 3100", "unread, 100, 5000"})
  void onlyUnreadInputLingersAndOnlyUntilASilentSecondOrTheCloseLimit(
      String unread, int laterBytes, int closedAt, @TempDir Path folder) throws Exception {
    clock.waitBeforeJump(ofMillis(1));
    inTask(
        () -> {
          Server server =
              Net.listen(
                  UnixDomainSocketAddress.of(folder.resolve("s")),
                  PLAIN.withCloseTimeout(ofSeconds(5)),
                  connection -> {
                    refuse(connection);
                    connection.closed().await();
                    note("closed with " + connection.failure());
                  });
          Connection client = Net.connect(server.address());
          client.write("header\n" + unread);
          assertThat(readAll(client)).asString().isEqualTo("refused\n");
          server.stopAccepting();
          for (int i = 0; i < laterBytes && log.isEmpty(); i++) {
            Async.sleep(ofMillis(700));
            client.write("x");
          }
          server.closed().await();
        });
    assertThat(log).containsExactly("closed with null@" + closedAt);
  }
}

package io.dueloop.net;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.testing.OnFastestKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@OnFastestKind
class EchoTest extends NetFixture {
  EchoTest(TaskThreads threads) {
    super(threads);
  }

  @ParameterizedTest
  @EnumSource
  void linesAndLargeWritesComeBack(Security security) throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, security.server(), NetFixture::echo);
          Connection client = Net.connect("localhost", server.port(), security.client());
          client.write("héllo\r\nworld\n");
          assertThat(client.readLine()).isEqualTo("héllo");
          assertThat(client.readLine()).isEqualTo("world");
          byte[] large = noise(1 << 20);
          Async.spawn(() -> client.write(large));
          assertSameBytes(client.readExactly(large.length), large);
          client.close();
          client.closed().await();
          assertThat(client.failure()).isNull();
          server.shutdown(ofHours(1));
        });
  }
}

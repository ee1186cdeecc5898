package io.dueloop.net;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.MissedTicks;
import io.dueloop.task.Promise;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The overloads that leave out the loop, the options or the first delay. */
class ShortFormsTest extends NetFixture {
  @Test
  void aPromiseBelongsToTheLoopThatMakesIt() throws Exception {
    assertThatThrownBy(Promise::new).isInstanceOf(IllegalStateException.class);
    inTask(
        () -> {
          Promise<String> promise = new Promise<>();
          loop.callSoon(() -> promise.complete("done"));
          assertThat(promise.await()).isEqualTo("done");
        });
  }

  @Test
  void aPeriodicTimerFirstRunsAfterOnePeriod() {
    loop.callEvery(
        ofMillis(10),
        MissedTicks.DELAY,
        () -> {
          note("tick");
          clock.advance(ofMillis(25));
        });
    loop.runFor(ofMillis(50));
    assertThat(log).containsExactly("tick@10", "tick@45");
  }

  @Test
  void aGroupAndAChannelListenWithTheDefaults() throws Exception {
    try (LoopGroup group = LoopGroup.start(1, EventLoop.builder().name("group"))) {
      run(
          () -> {
            ConnectionHandler greet = peer -> peer.write(EventLoop.current().name() + "\n");
            for (Server server :
                List.of(
                    Net.listen(group, ANY_PORT, greet),
                    Net.listen(ServerSocketChannel.open().bind(ANY_PORT), greet))) {
              try (server;
                  Connection client = Net.connect(server.address())) {
                log.add(client.readLine());
              }
            }
          });
    }
    assertThat(log).containsExactly("group-1", real.name());
  }

  @Test
  void aUdpSocketTakesOptionsOnTheCurrentLoop() throws Exception {
    NetOptions sharing = PLAIN.withSocketOption(StandardSocketOptions.SO_REUSEADDR, true);
    run(
        () -> {
          try (UdpSocket first = UdpSocket.bind(ANY_PORT, sharing);
              UdpSocket second = UdpSocket.bind(first.address(), sharing)) {
            assertThat(second.address()).isEqualTo(first.address());
          }
        });
  }
}

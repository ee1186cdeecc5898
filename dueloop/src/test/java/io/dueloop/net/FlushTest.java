package io.dueloop.net;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@OnFastestKind
class FlushTest extends NetFixture {
  FlushTest(TaskThreads threads) {
    super(threads);
  }

  /** No write waits, so only flush can. */
  private static Pair unheld(Security security) throws Exception {
    return pair(
        small(security.client()).withHighWaterMark(Integer.MAX_VALUE), small(security.server()));
  }

  @Test
  void flushHandsGatheredWritesToTheKernelWithoutTheLoop() throws Exception {
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      run(
          () -> {
            try (Connection client = Net.connect(listener.getLocalSocketAddress());
                Socket peer = listener.accept()) {
              client.write("x");
              client.flush();
              peer.setSoTimeout(20_000);
              assertThat(peer.getInputStream().read()).isEqualTo('x');
            }
          });
    }
  }

  @ParameterizedTest
  @EnumSource
  void flushWaitsForTheLastByteAndCancellingItDropsNothing(Security security) throws Exception {
    byte[] data = noise(2 << 20);
    run(
        () -> {
          Pair pair = unheld(security);
          pair.client().write(data);
          assertThatThrownBy(() -> Async.timeout(ofMillis(30), pair.client()::flush))
              .isInstanceOf(TimeoutException.class);
          Task<byte[]> received = Async.spawn(() -> pair.server().readExactly(data.length));
          pair.client().flush();
          assertSameBytes(received.await(), data);
        });
  }

  @ParameterizedTest
  @EnumSource
  void flushWaitsForEarlierWritesAndNotForLaterOnes(Security security) throws Exception {
    run(
        () -> {
          Pair pair = unheld(security);
          pair.client().write(new byte[2 << 20]);
          Task<?> flush = Async.spawn(pair.client()::flush);
          Async.yieldNow();
          pair.client().write(new byte[4 << 20]);
          pair.server().readExactly(1 << 20);
          assertThat(flush.isDone()).isFalse();
          pair.server().readExactly(2 << 20);
          flush.await();
          pair.client().abort();
        });
  }

  @ParameterizedTest
  @EnumSource
  void flushThrowsIfTheConnectionFailsOrIsClosedFirst(Security security) throws Exception {
    run(
        () -> {
          for (boolean byPeer : List.of(true, false)) {
            Pair pair = unheld(security);
            pair.client().write(new byte[2 << 20]);
            real.callSoon(byPeer ? pair.server()::abort : pair.client()::close);
            assertThatThrownBy(pair.client()::flush).isInstanceOf(IOException.class);
            assertThatThrownBy(pair.client()::flush).isInstanceOf(IOException.class);
            pair.client().abort();
          }
        });
  }
}

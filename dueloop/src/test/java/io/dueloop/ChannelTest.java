package io.dueloop;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChannelTest extends LoopFixture {
  private final EventLoop real = realLoop();
  private final List<Pipe> pipes = new ArrayList<>();

  private Pipe readablePipe() throws IOException {
    Pipe pipe = Pipe.open();
    pipes.add(pipe);
    pipe.source().configureBlocking(false);
    pipe.sink().write(ByteBuffer.allocate(1));
    return pipe;
  }

  @AfterEach
  void closePipes() throws IOException {
    real.close();
    for (Pipe pipe : pipes) {
      pipe.sink().close();
      pipe.source().close();
    }
  }

  @Test
  void channelsComeAfterWhatIsReadyAndBeforeHandOffsAndTimers() throws IOException {
    loop.callAt(0, noting("timer"));
    loop.addReader(readablePipe().source(), noting("reader"));
    loop.callSoon(noting("ready"));
    loop.execute(noting("hand-off"));
    loop.runOnce();
    assertThat(log).containsExactly("ready@0", "reader@0", "hand-off@0", "timer@0");
  }

  @Test
  void aReaderCanBeReplacedCancelledAndAddedAgain() throws IOException {
    SelectableChannel source = readablePipe().source();
    Handle first = loop.addReader(source, noting("first"));
    Handle second = loop.addReader(source, noting("second"));
    loop.runOnce();
    assertThat(first.isCancelled() && second.cancel()).isTrue();
    assertThat(loop.stats().channels()).isZero();
    loop.addReader(source, noting("third"));
    loop.runOnce();
    assertThat(log).containsExactly("second@0", "third@0");
  }

  @Test
  void aChannelsReaderAndWriterAreIndependent() throws Exception {
    try (DatagramChannel channel = DatagramChannel.open()) {
      channel.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      channel.configureBlocking(false);
      Handle reader = real.addReader(channel, real::stop);
      Handle writer = real.addWriter(channel, noting("writable"));
      real.callLater(ofMillis(1), () -> real.callSoon(() -> note(writer.cancel())));
      real.runFor(ofMillis(1));
      assertThat(log).startsWith("writable@0").endsWith("true@0");
      assertThat(writer.cancel() || reader.isCancelled()).isFalse();
      assertThat(real.stats().channels()).isEqualTo(1);
      log.clear();
      channel.send(ByteBuffer.allocate(1), channel.getLocalAddress());
      real.runForever();
      assertThat(log).isEmpty();

      Handle again = real.addWriter(channel, () -> {});
      assertThat(Threads.inBackground(() -> catchThrowable(again::cancel)).get())
          .isInstanceOf(IllegalStateException.class);
      real.close();
      assertThat(List.of(reader, again)).allMatch(Handle::isCancelled);
    }
  }

  @Test
  void closingOneChannelSparesTheOthers() throws IOException {
    SelectableChannel closed = readablePipe().source();
    loop.addReader(closed, noting("closed"));
    loop.addReader(readablePipe().source(), noting("open"));
    closed.close();
    loop.runOnce();
    loop.runOnce();
    assertThat(log).containsExactly("open@0", "open@0");
    assertThat(loop.stats().channels()).isEqualTo(1);
  }

  @Test
  void aClosedChannelNoLongerKeepsTheLoopFromBeingIdle() throws IOException {
    SelectableChannel source = readablePipe().source();
    Handle reader = real.addReader(source, noting("reader"));
    source.close();
    real.runUntilIdle();
    assertThat(reader.isCancelled()).isTrue();
    assertThat(log).isEmpty();
  }

  @Test
  void aReaderAlsoAcceptsAndAWriterAlsoConnects() throws IOException {
    try (ServerSocketChannel server = ServerSocketChannel.open();
        SocketChannel client = SocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      client.configureBlocking(false);
      client.connect(server.getLocalAddress());
      Handle[] both = new Handle[2];
      both[0] = real.addReader(server.configureBlocking(false), () -> note("a" + both[0].cancel()));
      both[1] = real.addWriter(client, () -> note("c" + both[1].cancel()));
      real.runUntilIdle();
      assertThat(log).containsExactlyInAnyOrder("atrue@0", "ctrue@0");
      assertThat(client.finishConnect()).isTrue();
    }
  }

  /** Runs until a channel has been served and a 10 ms timer has fired. */
  private void assertChannelsAndTimersAreServed() throws IOException {
    Set<String> seen = new HashSet<>();
    Consumer<String> see =
        what -> {
          if (seen.add(what) && seen.size() == 2) {
            real.stop();
          }
        };
    real.addReader(readablePipe().source(), () -> see.accept("reader"));
    real.callLater(ofMillis(10), () -> see.accept("timer"));
    real.runForever();
    assertThat(seen).containsOnly("reader", "timer");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEndlessChainRunsOnceAnIterationAndStarvesNothing(boolean ofTimers) throws IOException {
    AtomicLong runs = new AtomicLong();
    real.callSoon(
        new Runnable() {
          @Override
          public void run() {
            runs.incrementAndGet();
            if (ofTimers) {
              real.callLater(Duration.ZERO, this);
            } else {
              real.callSoon(this);
            }
          }
        });
    assertChannelsAndTimersAreServed();
    assertThat(runs).hasValue(real.stats().iterations());
  }

  @Test
  void aFloodOfHandOffsStarvesNothing() throws Exception {
    AtomicBoolean over = new AtomicBoolean();
    List<Future<?>> flooders = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      flooders.add(
          Threads.inBackground(
              () -> {
                while (!over.get()) {
                  if (real.stats().backlog() < 200_000) {
                    real.callSoonThreadsafe(() -> {});
                  }
                }
                return true;
              }));
    }
    try {
      Threads.waitUntil(() -> real.stats().backlog() > 1_000);
      assertChannelsAndTimersAreServed();
    } finally {
      over.set(true);
    }
    for (Future<?> flooder : flooders) {
      flooder.get();
    }
  }

  @Test
  void aReaderThatAlwaysThrowsStarvesNothing() throws IOException {
    RuntimeException error = new RuntimeException();
    real.addReader(
        readablePipe().source(),
        () -> {
          Threads.block(1);
          throw error;
        });
    assertChannelsAndTimersAreServed();
    assertThat(takeFailures()).isNotEmpty().allMatch(failure -> failure.error() == error);
  }

  @Test
  void virtualTimeCanWaitForARealPeer() throws Exception {
    Pipe pipe = readablePipe();
    pipe.source().read(ByteBuffer.allocate(1));
    clock.waitBeforeJump(ofSeconds(60));
    loop.callLater(ofSeconds(5), noting("time-out"));
    loop.addReader(pipe.source(), loop::stop);
    Future<Integer> peer =
        Threads.inBackground(
            () -> {
              Threads.block(20);
              return pipe.sink().write(ByteBuffer.allocate(1));
            });
    loop.runForever();
    assertThat(peer.get()).isEqualTo(1);
    assertThat(loop.time()).isZero();
  }

  @Test
  void amongManyChannelsOneThatIsClosedWaitsToShareASweep() throws IOException {
    EventLoop real = realLoop();
    List<DatagramChannel> channels = new ArrayList<>();
    for (int i = 0; i < 64; i++) {
      channels.add(DatagramChannel.open());
      real.addReader(channels.get(i).configureBlocking(false), () -> {});
    }
    Runnable poll =
        () -> {
          real.callSoon(() -> {});
          real.runOnce();
        };
    channels.get(0).close();
    poll.run();
    assertThat(real.stats().channels()).isEqualTo(64);
    for (int i = 0; i < 1_000 && real.stats().channels() == 64; i++) {
      poll.run();
    }
    assertThat(real.stats().channels()).isEqualTo(63);
    for (DatagramChannel channel : channels) {
      channel.close();
    }
    poll.run();
    assertThat(real.stats().channels()).isZero();
  }
}

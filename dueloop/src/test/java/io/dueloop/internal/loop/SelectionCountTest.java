package io.dueloop.internal.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.Poller;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.net.Transport;
import io.dueloop.net.Transports;
import io.dueloop.net.UdpSocket;
import io.dueloop.task.Awaitable;
import io.dueloop.testing.LoopFixture;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** A selection visits every ready channel, so one for each channel would cost the square. */
class SelectionCountTest extends LoopFixture {
  private static final int MANY = 400;
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final SelectorPoller poller = new SelectorPoller(SelectorProvider.provider());
  private final EventLoop real = build(EventLoop.builder().poller(built -> new Counting()));

  /** The selections outside a poll: those asked for, and those that flushed a cancelled key. */
  private int selections;

  private final class Counting implements Poller {
    @Override
    public Registration register(SelectableChannel channel, int ops, IntConsumer onReady)
        throws IOException {
      int before = poller.channels();
      Registration registration = poller.register(channel, ops, onReady);
      selections += poller.channels() > before ? 0 : 1;
      return registration;
    }

    @Override
    public void releaseClosed() throws IOException {
      selections++;
      poller.releaseClosed();
    }

    @Override
    public int channels() {
      return poller.channels();
    }

    @Override
    public boolean poll(long timeoutNanos) throws IOException {
      return poller.poll(timeoutNanos);
    }

    @Override
    public void wakeUp() {
      poller.wakeUp();
    }

    @Override
    public void close() throws IOException {
      poller.close();
    }
  }

  @Test
  void connectingCostsNoSelectionOfItsOwn() throws Exception {
    Server server =
        Transports.listen(real, ANY_PORT, NetOptions.defaults(), () -> Transport::write);
    List<Awaitable<Transport>> connects = new ArrayList<>();
    while (connects.size() < 100) {
      connects.add(
          Transports.connect(real, server.address(), NetOptions.defaults(), Transport::write));
    }
    Awaitable.all(connects).onDone(real::stop);
    real.runForever();
    for (Awaitable<Transport> connect : connects) {
      connect.resultNow().pauseReading();
      connect.resultNow().resumeReading();
    }
    assertThat(selections).isZero();
  }

  @Test
  void closingManySocketsSharesSelectionsAndYetEachPortIsFreeToBind() throws Exception {
    List<UdpSocket> sockets = new ArrayList<>();
    while (sockets.size() < MANY) {
      UdpSocket socket = UdpSocket.bind(real, ANY_PORT, NetOptions.defaults());
      socket.onReceive((data, sender) -> {});
      sockets.add(socket);
    }
    sockets.subList(0, MANY / 2).forEach(UdpSocket::close);
    assertThat(selections).isLessThan(MANY / 10);
    for (UdpSocket closed : sockets.subList(0, MANY / 2)) {
      UdpSocket.bind(real, closed.address(), NetOptions.defaults()).close();
    }
    assertThat(selections).isLessThan(MANY / 10);
  }

  @Test
  void aChannelThatWasWatchedAgainCanBeClosedOrMadeBlockingBeforeTheNextPoll() throws Exception {
    try (DatagramChannel kept = DatagramChannel.open().bind(ANY_PORT)) {
      DatagramChannel closed = DatagramChannel.open();
      for (DatagramChannel channel : List.of(kept, closed)) {
        channel.configureBlocking(false);
        real.addWriter(channel, noting("first")).cancel();
      }
      real.addWriter(closed, noting("closed"));
      closed.close();
      real.addWriter(kept, noting("second")).cancel();
      kept.configureBlocking(true).configureBlocking(false);
      real.addReader(kept, real::stop);
      kept.send(ByteBuffer.allocate(1), kept.getLocalAddress());
      real.runForever();
      assertThat(log).isEmpty();
      assertThat(real.stats().channels()).isOne();
    }
  }
}

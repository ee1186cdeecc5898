package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.PAUSE;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Transport;
import io.dueloop.net.Transports;
import io.dueloop.net.UdpSocket;
import io.dueloop.process.Signals;
import io.dueloop.process.Subprocess;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import io.dueloop.task.Timeout;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Names, ports, latency and back-pressure, with no fault. */
class NetworkTest extends SimFixture {
  @Test
  void aPeerThatNeverReadsMakesTheWriterWaitAndNothingThrows() {
    explore(
        5,
        sim -> {
          sim.host("echo", host -> Net.listen(ANYWHERE, peer -> Async.sleep(Timeout.NEVER)));
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                AtomicInteger written = new AtomicInteger();
                assertThatThrownBy(
                        () ->
                            Async.timeout(
                                ofMinutes(30),
                                () -> {
                                  while (written.get() < 10_000) {
                                    connection.write(new byte[1024]);
                                    written.incrementAndGet();
                                  }
                                }))
                    .isInstanceOf(TimeoutException.class);
                assertThat(written.get())
                    .as("KiB in the window and our own buffers")
                    .isBetween(64, 400);
              });
        });
  }

  @Test
  void someSeedsSplitAWriteAndSomeJoinTwo() {
    Report report =
        explore(
            100,
            sim -> {
              sim.host(
                  "echo",
                  host ->
                      Net.listen(
                          ANYWHERE,
                          peer -> {
                            peer.write(noise(100));
                            Async.yieldNow();
                            peer.write("!");
                          }));
              sim.client(
                  "app",
                  host -> {
                    Connection connection = connect();
                    int first = connection.read(ByteBuffer.allocate(200));
                    sim.sometimes("split", first < 100);
                    sim.sometimes("joined", first > 100);
                    ByteBuffer all = ByteBuffer.allocate(101);
                    Connection second = connect();
                    for (ByteBuffer one = ByteBuffer.allocate(1); second.read(one.clear()) > 0; ) {
                      all.put(one.flip());
                    }
                    assertThat(all.array()).startsWith(noise(100));
                  });
            });
    assertThat(report.sometimes().values()).hasSize(2).allMatch(seeds -> seeds < 100);
  }

  @Test
  @Tag("slow")
  void aHundredThousandConnectsUseNoPortUp() {
    explore(
        1,
        sim -> {
          sim.limit(ofHours(10));
          sim.host(
              "echo",
              host ->
                  Transports.listen(
                      EventLoop.current(),
                      ANYWHERE,
                      NetOptions.defaults(),
                      () -> (transport, data) -> {}));
          sim.client(
              "app",
              host -> {
                Connection kept = connect();
                assertThat(kept.localAddress()).isEqualTo(host.address(49152));
                Promise<Boolean> done = new Promise<>(EventLoop.current());
                connectAgain((InetSocketAddress) kept.remoteAddress(), 100_000, done);
                done.await();
              });
        });
  }

  /** With callbacks, so that it is quick on every kind of thread. */
  private static void connectAgain(InetSocketAddress to, int left, Promise<Boolean> done) {
    Awaitable<Transport> connecting =
        Transports.connect(EventLoop.current(), to, NetOptions.defaults(), (transport, data) -> {});
    connecting.onDone(
        () -> {
          Transport transport = connecting.resultNow();
          assertThat(((InetSocketAddress) transport.localAddress()).getPort()).isGreaterThan(49152);
          transport.close();
          if (left > 1) {
            connectAgain(to, left - 1, done);
          } else {
            done.complete(true);
          }
        });
  }

  @Test
  void onlyHostsNamesResolveAndEachHostHasItsOwnPorts() {
    explore(
        3,
        sim -> {
          SimHost first =
              sim.host(
                  "Echo",
                  host ->
                      Net.listen(
                          ANYWHERE,
                          peer -> peer.write(host.name() + " " + peer.remoteAddress() + "\n")));
          sim.host("shy", host -> Net.listen(new InetSocketAddress("127.0.0.1", PORT), peer -> {}));
          sim.client(
              "app",
              host -> {
                Net.listen(ANYWHERE, peer -> peer.write("myself\n"));
                assertThat(first.address(1).getAddress().getHostAddress()).isEqualTo("127.77.0.1");
                assertThat(connect().readLine()).isEqualTo("Echo app/127.77.0.3:49152");
                assertThat(Net.connect("127.77.0.1", PORT).readLine()).startsWith("Echo");
                assertThat(Net.connect("localhost", PORT).readLine()).isEqualTo("myself");
                assertThat(Net.connect("127.0.0.1", PORT).readLine()).isEqualTo("myself");
                assertThatThrownBy(() -> Net.connect("shy", PORT))
                    .hasMessageContaining("refused: that host listens only on 127.0.0.1");
                assertThatThrownBy(() -> Net.connect("ecko", PORT))
                    .isInstanceOf(UnknownHostException.class)
                    .hasMessageContaining("Echo, shy, app");
                assertThatThrownBy(() -> Net.connect("127.77.9.9", PORT))
                    .hasMessageContaining("No simulated host");
                assertThatThrownBy(() -> Net.listen(first.address(1), peer -> {}))
                    .isInstanceOf(BindException.class);
              });
        });
  }

  @Test
  void aRoundTripTakesTheLatencyThatWasSet() {
    explore(
        20,
        sim -> {
          sim.latency(ofMillis(40), ofMillis(40));
          echo(sim);
          sim.client(
              "app",
              host -> {
                Connection connection = connect();
                Duration before = sim.now();
                exchange(connection, "ping");
                assertThat(sim.now().minus(before)).isBetween(ofMillis(80), ofMillis(82));
              });
        });
  }

  @Test
  void aFullBacklogMakesAConnectWaitUntilThereIsRoom() {
    explore(
        3,
        sim -> {
          SimHost server =
              sim.host(
                  "echo",
                  host -> Net.listen(ANYWHERE, NetOptions.defaults().withBacklog(1), peer -> {}));
          sim.inject(fault(PAUSE, server, 0, 5));
          sim.client(
              "app",
              host -> {
                connect();
                connect();
                assertNear(sim, 0);
                connect();
                assertThat(sim.now()).isGreaterThan(ofSeconds(5));
              });
        });
  }

  @Test
  void datagramsAreSometimesLostRepeatedOrReorderedAndAFullBufferDropsThem() {
    explore(
        30,
        sim -> {
          List<Integer> got = new ArrayList<>();
          SimHost server =
              sim.host(
                  "udp",
                  host ->
                      UdpSocket.bind(ANYWHERE).onReceive((data, sender) -> got.add(data.getInt())));
          sim.client(
              "app",
              host -> {
                UdpSocket socket = UdpSocket.bind(new InetSocketAddress(0));
                for (int i = 0; i < 100; i++) {
                  socket.send(ByteBuffer.allocate(4).putInt(0, i), server.address(PORT));
                }
                Async.sleep(ofSeconds(1));
                Set<Integer> distinct = new HashSet<>(got);
                sim.sometimes("lost", distinct.size() < 100);
                sim.sometimes("repeated", distinct.size() < got.size());
                sim.sometimes("reordered", !got.equals(got.stream().sorted().toList()));
                got.clear();
                sim.inject(Fault.of(PAUSE, server).lasting(ofSeconds(1)));
                for (int i = 0; i < 100; i++) {
                  socket.send(ByteBuffer.allocate(10_000), server.address(PORT));
                }
                Async.sleep(ofSeconds(2));
                assertThat(got).hasSizeBetween(15, 25);
              });
        });
  }

  @Test
  void whatWouldLeaveTheSimulationIsRefusedByName() {
    List<ThrowingCallable> escapes =
        List.of(
            () -> EventLoop.create().runForever(),
            () -> Async.run(() -> {}),
            () -> Async.toThread(() -> Async.run(() -> {})),
            () -> Net.listen(UnixDomainSocketAddress.of("never.sock"), peer -> {}),
            () -> Net.connect(UnixDomainSocketAddress.of("never.sock")),
            () -> Subprocess.run(new ProcessBuilder("true")),
            () -> Signals.on(EventLoop.current(), "HUP", () -> {}),
            () -> {
              try (DatagramChannel real = DatagramChannel.open()) {
                EventLoop.current().addReader(real.configureBlocking(false), () -> {});
              }
            });
    explore(
        1,
        sim ->
            sim.client(
                "app",
                host ->
                    escapes.forEach(
                        escape ->
                            assertThatThrownBy(escape)
                                .hasMessageContaining("cannot be used in a simulation"))));
    assertThat(failure(1, sim -> sim.host("db", host -> EventLoop.create().runOnce())))
        .hasMessageContaining("EventLoop.current()");
  }
}

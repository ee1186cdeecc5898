package io.dueloop.sim;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.dueloop.task.Body;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a host's code may take for granted, as it could in a process of its own. */
class HostTest extends SimFixture {
  @Test
  void anInterruptThatOneHostLeavesDoesNotReachAnother() {
    explore(
        1,
        sim -> {
          sim.client("careless", host -> Async.toThread(() -> Thread.currentThread().interrupt()));
          sim.client(
              "other",
              host -> {
                Async.sleep(ofSeconds(1));
                assertThat(Async.toThread(() -> Thread.currentThread().isInterrupted())).isFalse();
              });
        });
  }

  @Test
  void aTimeOutMayInterruptBlockingWorkWhichClosesItsChannel() {
    Set<String> outcomes = new TreeSet<>();
    explore(
        100,
        sim ->
            sim.client(
                "app",
                host -> {
                  Path path = host.disk().resolve("log");
                  try (FileChannel log = FileChannel.open(path, CREATE, WRITE)) {
                    Body<Integer, IOException> append =
                        () -> log.write(ByteBuffer.allocate(1)) + log.write(ByteBuffer.allocate(1));
                    if (Async.timeoutOrElse(ofMillis(1), () -> Async.toThread(append), () -> 0)
                        == 0) {
                      Async.sleep(ofSeconds(1));
                      outcomes.add(Files.size(path) + (log.isOpen() ? " open" : " closed"));
                    }
                  }
                }));
    assertThat(outcomes).containsExactly("0 closed", "0 open", "1 closed", "2 open");
  }

  @Test
  void aSpinOnEitherClockEndsAndTakesItsTime() {
    explore(
        1,
        sim ->
            sim.client(
                "app",
                host -> {
                  long millis = host.clock().millis();
                  while (host.clock().millis() < millis + 3) {
                    Thread.onSpinWait();
                  }
                  while (EventLoop.current().time() < ofMillis(6).toNanos()) {
                    Thread.onSpinWait();
                  }
                  Async.yieldNow();
                  assertThat(sim.now()).isBetween(ofMillis(6), ofMillis(7));
                }));
  }

  @Test
  void theSeedOrdersItsListings() {
    Set<List<String>> orders = new HashSet<>();
    explore(
        60,
        sim ->
            sim.client(
                "app",
                host -> {
                  for (String name : List.of("a", "b", "c")) {
                    Files.createFile(host.disk().resolve(name));
                  }
                  try (Stream<Path> listed = Files.list(host.disk())) {
                    orders.add(listed.map(Path::toString).toList());
                  }
                }));
    assertThat(orders).hasSize(6);
  }

  @Test
  void theEventsCallAnOpenFileByItsPresentName() {
    SimulationFailure failure =
        failure(
            1,
            sim ->
                sim.client(
                    "app",
                    host -> {
                      Path dir = Files.createDirectory(host.disk().resolve("new"));
                      try (FileChannel log = FileChannel.open(dir.resolve("log"), CREATE, WRITE)) {
                        Path moved = Files.move(dir, dir.resolveSibling("old"));
                        log.write(ByteBuffer.allocate(1));
                        Files.delete(moved.resolve("log"));
                        log.force(true);
                      }
                      throw new AssertionError();
                    }));
    assertThat(failure).hasMessageContainingAll("writes to /old/log", "forces /old/log (deleted)");
  }

  @Test
  void itsClockKeepsTheContractOfClock() {
    explore(
        1,
        sim ->
            sim.client(
                "app",
                host -> {
                  assertThat(host.clock()).isEqualTo(host.clock());
                  assertThat(host.clock().withZone(ZoneOffset.MAX).instant())
                      .isEqualTo(host.clock().instant());
                  assertThatThrownBy(() -> host.clock().withZone(null))
                      .isInstanceOf(NullPointerException.class);
                }));
  }

  @Test
  void twoAddressesShareAPortUnlessOneIsTheWildcard() {
    InetSocketAddress loopback = new InetSocketAddress("127.0.0.1", PORT);
    explore(
        1,
        sim ->
            sim.client(
                "app",
                host -> {
                  Server inner = Net.listen(loopback, peer -> peer.write("inner\n"));
                  Net.listen(host.address(PORT), peer -> peer.write("outer\n"));
                  assertThatThrownBy(() -> Net.listen(loopback, peer -> {}))
                      .isInstanceOf(BindException.class);
                  assertThat(Net.connect(loopback).readLine()).isEqualTo("inner");
                  inner.close();
                  assertThatThrownBy(() -> Net.listen(ANYWHERE, peer -> {}))
                      .isInstanceOf(BindException.class);
                  assertThat(Net.connect(host.address(PORT)).readLine()).isEqualTo("outer");
                }));
  }

  @Test
  void aWrappedExceptionIsShownWithItsRootCause() {
    Exception wrapped =
        new IllegalStateException("outer", new IOException("middle", new IOException("root")));
    assertThat(
            failure(
                1,
                sim ->
                    sim.client(
                        "app",
                        host -> {
                          throw wrapped;
                        })))
        .hasMessageContainingAll(
            "IllegalStateException: outer", "Caused by: java.io.IOException: root");
  }
}

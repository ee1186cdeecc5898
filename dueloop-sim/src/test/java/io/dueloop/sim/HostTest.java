package io.dueloop.sim;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.time.ZoneOffset;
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

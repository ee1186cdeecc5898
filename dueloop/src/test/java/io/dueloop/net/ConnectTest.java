package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.internal.socket.Sockets;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ConnectTest extends NetFixture {
  private static InetAddress ipv6() throws IOException {
    InetAddress address = InetAddress.getByName("::1");
    assumeTrue(NetworkInterface.getByInetAddress(address) != null, "This machine has no IPv6.");
    return address;
  }

  /** Bound, so that nobody else can listen there. */
  private static Socket notListening() throws IOException {
    Socket socket = new Socket();
    socket.bind(ANY_PORT);
    return socket;
  }

  @Test
  void tlsWorksOverIpv6AndBothEndsKnowTheAddresses() throws Exception {
    InetSocketAddress at = new InetSocketAddress(ipv6(), 0);
    run(
        () -> {
          Server server =
              Net.listen(
                  at,
                  Security.TLS_13.server(),
                  connection -> connection.write(connection.remoteAddress() + "\n"));
          Connection connection = Net.connectTls("::1", server.port(), Certificates.client());
          assertThat(connection.readLine()).isEqualTo(connection.localAddress().toString());
          assertThat(connection.remoteAddress()).isEqualTo(server.address());
          connection.close();
        });
  }

  @Test
  void ofTwoAttemptsThatSucceedTogetherOneIsReturnedAndTheOtherClosed() throws Exception {
    NetOptions twice =
        PLAIN.withResolver(host -> List.of(LOOPBACK, LOOPBACK)).withAttemptDelay(Duration.ZERO);
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      listener.setSoTimeout(10_000);
      run(
          () -> {
            try (Connection winner = Net.connect("twice.test", listener.getLocalPort(), twice)) {
              winner.write("winner");
            }
          });
      for (int i = 0; i < 2; i++) {
        try (Socket socket = listener.accept()) {
          socket.setSoTimeout(10_000);
          log.add(new String(socket.getInputStream().readAllBytes(), UTF_8));
        }
      }
    }
    assertThat(log).containsExactlyInAnyOrder("winner", "");
  }

  @Test
  void theOtherFamilyIsTriedAfterTheFirstHasHadItsHeadStart() throws Exception {
    InetAddress ipv6 = ipv6();
    try (FullListener full = new FullListener();
        ServerSocket open = new ServerSocket(full.address().getPort(), 5, ipv6)) {
      clock.waitBeforeJump(ofMillis(100));
      inTask(
          () -> {
            Connection connection =
                Net.connect(
                    "both.test",
                    open.getLocalPort(),
                    PLAIN.withResolver(host -> List.of(LOOPBACK, LOOPBACK, ipv6)));
            assertThat(connection.remoteAddress()).isEqualTo(open.getLocalSocketAddress());
            assertThat(loop.time()).isEqualTo(ofMillis(250).toNanos());
            connection.abort();
            assertNothingLeft(loop);
          });
    }
  }

  @Test
  void aRefusalCutsTheHeadStartShortAndAllRefusalsAreReported() throws Exception {
    NetOptions twice =
        PLAIN.withResolver(host -> List.of(LOOPBACK, LOOPBACK)).withAttemptDelay(ofHours(1));
    try (Socket nobody = notListening()) {
      run(
          () -> {
            Throwable error =
                catchThrowable(() -> Net.connect("twice.test", nobody.getLocalPort(), twice));
            assertThat(error)
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining("twice.test");
            assertThat(error.getSuppressed()).hasSize(2);
          });
    }
    assertNothingLeft(real);
  }

  @Test
  void aNameIsResolvedOffTheLoopAndAnUnknownOneFails() throws Exception {
    Resolver unknown =
        host -> {
          throw new UnknownHostException(host + ", in the loop: " + real.inLoop());
        };
    run(
        () -> {
          assertThatThrownBy(() -> Net.connect("no.test", 1, PLAIN.withResolver(unknown)))
              .isInstanceOf(UnknownHostException.class)
              .hasMessage("no.test, in the loop: false");
          assertThatThrownBy(() -> Net.connect("no.test", 1, PLAIN.withResolver(host -> List.of())))
              .isInstanceOf(UnknownHostException.class);
        });
  }

  @Test
  void aConnectLeavesNothingOpenInWhicheverIterationItIsCancelled() throws Exception {
    try (ServerSocket listener = Security.NONE.jdkServer();
        Socket nobody = notListening()) {
      for (SocketAddress address :
          List.of(listener.getLocalSocketAddress(), nobody.getLocalSocketAddress())) {
        for (int i = 0; i < 6; i++) {
          int iterations = i;
          run(
              () -> {
                Task<?> task =
                    Async.spawn(
                        () -> {
                          try {
                            Net.connect(address).abort();
                          } catch (ConnectException refused) {
                            assertThat(address).isEqualTo(nobody.getLocalSocketAddress());
                          }
                        });
                yieldTimes(iterations);
                task.cancel();
                until(task::isDone);
              });
          assertNothingLeft(real);
        }
      }
    }
  }

  @Test
  void aConnectThatIsCancelledWhileResolvingDoesNotWaitForTheResolver() throws Exception {
    CompletableFuture<List<InetAddress>> answer = new CompletableFuture<>();
    try {
      Awaitable<Transport> connecting =
          Transports.connect(
              real,
              InetSocketAddress.createUnresolved("slow.test", 1),
              PLAIN.withResolver(host -> answer.join()),
              new Recorder());
      connecting.cancel();
      real.runUntilIdle();
      assertNothingLeft(real);
    } finally {
      answer.complete(List.of());
    }
  }

  @Test
  void closingTheLoopCancelsAConnectAndClosesItsSocket(@TempDir Path folder) throws Exception {
    UnixDomainSocketAddress at = UnixDomainSocketAddress.of(folder.resolve("s"));
    try (ServerSocketChannel listener =
        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(at)) {
      Awaitable<Transport> connecting = Transports.connect(real, at, PLAIN, new Recorder());
      real.close();
      assertThat(connecting.isCancelled()).isTrue();
      try (SocketChannel peer = listener.accept()) {
        assertThat(peer.read(ByteBuffer.allocate(1))).isEqualTo(-1);
      }
    }
  }

  @Test
  void eachAddressThatRefusedIsNamed() throws Exception {
    InetAddress first = InetAddress.getByAddress("first", LOOPBACK.getAddress());
    InetAddress second = InetAddress.getByAddress("second", LOOPBACK.getAddress());
    NetOptions both = PLAIN.withResolver(host -> List.of(first, second));
    try (Socket nobody = notListening()) {
      int port = nobody.getLocalPort();
      run(
          () ->
              assertThatThrownBy(() -> Net.connect("both.test", port, both))
                  .isInstanceOf(ConnectException.class)
                  .hasMessageContainingAll(first + ":" + port, second + ":" + port));
    }
  }

  @Test
  void anAddressInTextFormDoesNotWaitBehindLookUpsThatHang() throws Exception {
    CompletableFuture<List<InetAddress>> answer = new CompletableFuture<>();
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      for (int i = 0; i < 40; i++) {
        lookUp(host -> answer.join());
      }
      run(() -> Net.connect(LOOPBACK.getHostAddress(), listener.getLocalPort()).close());
      answer.complete(List.of());
      Resolver own =
          host -> {
            log.add(host);
            return List.of(LOOPBACK);
          };
      run(() -> Net.connect("127.0.0.1", listener.getLocalPort(), PLAIN.withResolver(own)).close());
      assertThat(log).containsExactly("127.0.0.1");
    } finally {
      answer.complete(List.of());
    }
  }

  @Test
  void anAbandonedLookUpLeavesTheQueueWhileTheThreadsAreBusy() throws Exception {
    CompletableFuture<List<InetAddress>> answer = new CompletableFuture<>();
    try {
      for (int i = 0; i < 40; i++) {
        lookUp(host -> answer.join());
      }
      WeakReference<Awaitable<?>> connecting = cancelled(lookUp(host -> answer.join()));
      run(
          () ->
              until(
                  () -> {
                    System.gc();
                    return connecting.refersTo(null);
                  }));
      assertThat(connecting.get()).isNull();
    } finally {
      answer.complete(List.of());
    }
  }

  private static WeakReference<Awaitable<?>> cancelled(Awaitable<?> connecting) {
    connecting.cancel();
    return new WeakReference<>(connecting);
  }

  /** A connect whose failure, if any, has been seen. */
  private Awaitable<Transport> lookUp(Resolver resolver) {
    Awaitable<Transport> connecting =
        Transports.connect(
            real,
            InetSocketAddress.createUnresolved("slow.test", 1),
            PLAIN.withResolver(resolver),
            new Recorder());
    connecting.onDone(
        () -> {
          if (!connecting.isCancelled()) {
            connecting.exceptionNow();
          }
        });
    return connecting;
  }

  @Test
  void onlyAWellFormedAddressSkipsTheResolver() {
    assertThat(List.of("127.0.0.1", "::1", "[::1]"))
        .allMatch(text -> Sockets.parseLiteral(text).isLoopbackAddress());
    assertThat(List.of("", "localhost", "127.0.0.256", "127.0.0.01", "127.1", "127.0.0.1.", "a:b"))
        .allMatch(text -> Sockets.parseLiteral(text) == null);
  }

  @Test
  void anErrorFromTheResolverOrTheTlsSettingsFailsTheConnectAndLeavesNothing() throws Exception {
    Error bug = new AssertionError("bug");
    Tls broken =
        Tls.client(Certificates.client())
            .withParameters(
                parameters -> {
                  throw bug;
                });
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      for (NetOptions options :
          List.of(
              PLAIN.withTls(broken),
              PLAIN.withResolver(
                  host -> {
                    throw bug;
                  }))) {
        run(
            () ->
                assertThatThrownBy(() -> Net.connect("127.0.0.1", listener.getLocalPort(), options))
                    .isSameAs(bug));
        assertNothingLeft(real);
      }
    }
  }

  @Test
  void aConnectThatSucceededWhileTheLoopWasHeldUpDoesNotTimeOut() throws Exception {
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      listener.setSoTimeout(10_000);
      NetOptions options =
          PLAIN.withConnectTimeout(ofMillis(1)).withResolver(host -> List.of(LOOPBACK));
      Awaitable<Transport> connecting =
          Transports.connect(
              real,
              InetSocketAddress.createUnresolved("quick.test", listener.getLocalPort()),
              options,
              new Recorder());
      long limit = real.time() + ofMillis(1).toNanos();
      while (real.stats().backlog() == 0 || real.time() <= limit) {
        Thread.sleep(1); // The answer and the limit are to fall into one iteration.
      }
      real.runOnce();
      assertThat(connecting.resultNow().remoteAddress())
          .isEqualTo(listener.getLocalSocketAddress());
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aUnixConnectWaitsForRoomInTheBacklogWithinItsLimit(@TempDir Path folder) throws Exception {
    UnixDomainSocketAddress at = UnixDomainSocketAddress.of(folder.resolve("s"));
    try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      inTask(() -> assertThatThrownBy(() -> Net.connect(at)).isInstanceOf(ConnectException.class));
      assertThat(loop.time()).as("time for a path with no socket").isZero();
      listener.bind(at, 1);
      SocketChannel.open(at).close();
      SocketChannel.open(at).close();
      inTask(
          () -> {
            assertThatThrownBy(() -> Net.connect(at))
                .isInstanceOf(SocketTimeoutException.class)
                .hasMessageContaining("backlog is full");
            note("gave up");
            assertThatThrownBy(() -> Net.listen(at, NetFixture::echo))
                .isInstanceOf(BindException.class);
            Task<?> cancelled = Async.spawn(() -> Net.connect(at).close());
            Task<?> patient = Async.spawn(() -> Net.connect(at).close());
            Async.sleep(ofMillis(500));
            cancelled.cancel();
            listener.accept().close();
            patient.await();
            assertNothingLeft(loop);
          });
    }
    assertThat(log).containsExactly("gave up@30000");
  }
}

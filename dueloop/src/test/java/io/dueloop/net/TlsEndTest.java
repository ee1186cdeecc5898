package io.dueloop.net;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.VirtualClock;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The ways in which a TLS connection ends, and what becomes of its last bytes. */
class TlsEndTest extends NetFixture {
  @Test
  void aReplyThatATls12HalfCloseCostsIsNotACleanEnd() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.TLS_12);
          pair.client().write("request");
          pair.client().shutdownOutput();
          assertThat(readAll(pair.server())).asString().isEqualTo("request");
          assertThatThrownBy(pair.client()::readLine)
              .isInstanceOf(SSLException.class)
              .hasMessageContaining("TLS 1.2");
        });
  }

  @Test
  void theEndThatAnswersATls12HalfCloseIsNeverClean() throws Exception {
    run(
        () -> {
          for (boolean clientFirst : new boolean[] {true, false}) {
            Pair pair = pair(Security.TLS_12);
            pair.client().write("request\n");
            pair.server().readLine();
            pair.server().write("reply\n");
            pair.client().readLine();
            (clientFirst ? pair.client() : pair.server()).shutdownOutput();
            assertThat((clientFirst ? pair.server() : pair.client()).readLine()).isNull();
            assertThatThrownBy((clientFirst ? pair.client() : pair.server())::readLine)
                .isInstanceOf(SSLException.class)
                .hasMessageContaining("half-close");
          }
        });
  }

  @Test
  void aTls12PeersCloseNotifyDoesNotCutWhatWasWrittenBeforeIt() throws Exception {
    byte[] large = noise(2 << 20);
    run(
        () -> {
          Pair pair = pair(small(Security.TLS_12.client()), small(Security.TLS_12.server()));
          Task<?> writer = Async.spawn(() -> pair.server().write(large));
          pair.client().readExactly(1);
          pair.client().shutdownOutput();
          assertThat(pair.client().readExactly(large.length - 1)).hasSize(large.length - 1);
          assertThatThrownBy(pair.client()::readLine).isInstanceOf(SSLException.class);
          writer.await();
        });
  }

  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "true,true"})
  void aStreamWithNoCloseNotifyFailsUnlessThatIsOptional(boolean required, boolean sent)
      throws Exception {
    Tls tls = Tls.client(Certificates.client());
    NetOptions options =
        PLAIN.withTls((required ? tls : tls.withCloseNotifyOptional()).withPeerName("localhost"));
    try (ServerSocket listener = Security.NONE.jdkServer()) {
      Future<?> peer =
          Threads.inBackground(
              () -> {
                try (Socket raw = listener.accept()) {
                  Socket socket =
                      Certificates.server().getSocketFactory().createSocket(raw, null, false);
                  socket.getOutputStream().write(bytes("line\n"));
                  (sent ? socket : raw).shutdownOutput();
                  return raw.getInputStream().readAllBytes();
                }
              });
      run(
          () -> {
            try (Connection connection = Net.connect(listener.getLocalSocketAddress(), options)) {
              assertThat(connection.readLine()).isEqualTo("line");
              if (required && !sent) {
                assertThatThrownBy(connection::readLine)
                    .isInstanceOf(SSLException.class)
                    .hasMessageContainingAll("close_notify", "withCloseNotifyOptional");
              } else {
                assertThat(connection.readLine()).isNull();
              }
            }
          });
      peer.get();
    }
  }

  @Test
  void closingDuringAHandshakeEndsItInWhicheverIteration() throws Exception {
    Tls tls = Tls.client(Certificates.client());
    run(
        () -> {
          for (int iterations = 0; iterations < 6; iterations++) {
            Pair pair =
                pair(
                    PLAIN.withCloseTimeout(ofSeconds(60)).withHandshakeTimeout(ofSeconds(60)),
                    PLAIN);
            Task<?> handshake = Async.spawn(() -> pair.client().startTls(tls));
            yieldTimes(iterations);
            if (iterations == 5) {
              pair.server().readExactly(1);
            }
            pair.client().close();
            assertThatThrownBy(handshake::await)
                .isInstanceOf(IOException.class)
                .hasMessageContaining("is closed");
            pair.client().closed().await();
            assertThat(pair.client().failure()).isNull();
          }
        });
  }

  @Test
  void closingSendsTheRestToAPeerThatWritesBeforeItReads() throws Exception {
    byte[] large = noise(2 << 20);
    run(
        () -> {
          Pair pair =
              pair(
                  small(Security.TLS_13.client()).withHighWaterMark(4 << 20),
                  small(Security.TLS_13.server()));
          pair.client().write(large);
          pair.client().close();
          pair.server().write(large);
          assertSameBytes(readAll(pair.server()), large);
        });
  }

  @Test
  @Tag("slow")
  void aPeerThatOwesAnAnswerToNewKeysGetsEveryByteHoweverLateItReads() throws Exception {
    assertThat(ChildJvm.run(NewKeys.class)).contains("received 50000");
  }

  /** The JDK reads its limit on the use of a key once. */
  static final class NewKeys {
    public static void main(String[] args) throws Exception {
      java.security.Security.setProperty("jdk.tls.keyLimits", "AES/GCM/NoPadding KeyUpdate 2^13");
      VirtualClock clock = new VirtualClock();
      clock.waitBeforeJump(ofSeconds(30));
      try (EventLoop loop = EventLoop.builder().clock(clock).build();
          ServerSocket listener = Security.TLS_13.jdkServer()) {
        Future<Socket> accepted =
            Threads.inBackground(
                () -> {
                  SSLSocket socket = (SSLSocket) listener.accept();
                  socket.startHandshake();
                  return socket;
                });
        NetOptions options = Security.TLS_13.client();
        Connection connection =
            Async.run(loop, () -> Net.connect(listener.getLocalSocketAddress(), options));
        try (Socket peer = accepted.get()) {
          clock.waitBeforeJump(ofMillis(50));
          Async.run(
              loop,
              () -> {
                connection.write(new byte[50_000]);
                connection.close();
                Async.sleep(ofSeconds(10));
                assertThat(connection.closed().isDone()).as("closed").isFalse();
              });
          System.out.println("received " + peer.getInputStream().readAllBytes().length);
        }
      }
    }
  }

  @Test
  @Tag("slow")
  void aHugeWriteIsEncryptedAsTheSocketDrains() throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of("-Xmx200m"), HugeWrite.class)) {
      assertThat(child.finish(0)).contains("received " + (64 << 20));
    }
  }

  static final class HugeWrite {
    public static void main(String[] args) throws Exception {
      try (ServerSocket listener = Security.TLS_13.jdkServer()) {
        Future<Long> received =
            Threads.inBackground(
                () -> {
                  try (Socket socket = listener.accept();
                      InputStream in = socket.getInputStream()) {
                    return in.transferTo(OutputStream.nullOutputStream());
                  }
                });
        Async.run(
            () -> {
              Recorder recorder = new Recorder();
              Transport transport =
                  Transports.connect(
                          EventLoop.current(),
                          listener.getLocalSocketAddress(),
                          Security.TLS_13.client().withCloseTimeout(Duration.ofMinutes(2)),
                          recorder)
                      .await();
              transport.write(ByteBuffer.allocate(64 << 20));
              assertThat(transport.unsentBytes()).as("left for later").isGreaterThan(63 << 20);
              transport.close();
              recorder.await("closed");
            });
        System.out.println("received " + received.get());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TLS_12", "TLS_13"})
  void anErrorInAServersTrustManagerIsReported(Security security) throws Exception {
    Error bug = new AssertionError("bug");
    X509TrustManager broken =
        new X509TrustManager() {
          @Override
          public void checkClientTrusted(X509Certificate[] chain, String type) {}

          @Override
          public void checkServerTrusted(X509Certificate[] chain, String type) {}

          @Override
          public X509Certificate[] getAcceptedIssuers() {
            throw bug;
          }
        };
    SSLContext context =
        Certificates.context(
            Certificates.keys(Certificates.SERVER_KEYS), new TrustManager[] {broken});
    run(
        () -> {
          NetOptions options = PLAIN.withTls(Tls.server(context).withClientCertificateRequired());
          Server server = Net.listen(ANY_PORT, options, NetFixture::echo);
          assertThatThrownBy(() -> Net.connect(server.address(), security.client()).readLine())
              .isInstanceOf(IOException.class);
          server.shutdown(ofSeconds(20));
        });
    assertThat(takeFailures()).extracting(LoopFailure::error).containsExactly(bug);
  }

  @Test
  void weLookUpNoNameAndWithPeerNameOverridesOneThatAnAddressHas() throws Exception {
    SSLContext named =
        Certificates.context(Certificates.keys(Certificates.CLIENT_KEYS), new TrustManager[0]);
    Tls tls =
        Tls.client(
            Certificates.context(new KeyManager[0], Certificates.trust(Certificates.CLIENT_KEYS)));
    run(
        () -> {
          int port =
              Net.listen(ANY_PORT, PLAIN.withTls(Tls.server(named)), NetFixture::echo).port();
          InetAddress bare = InetAddress.getByAddress(LOOPBACK.getAddress());
          assertThatThrownBy(
                  () -> Net.connect(new InetSocketAddress(bare, port), PLAIN.withTls(tls)))
              .isInstanceOf(SSLHandshakeException.class);
          assertThat(bare.toString()).as("with no name").startsWith("/");

          InetSocketAddress withName =
              new InetSocketAddress(
                  InetAddress.getByAddress("client.test", bare.getAddress()), port);
          Net.connect(withName, PLAIN.withTls(tls)).close();
          NetOptions byAddress = PLAIN.withTls(tls.withPeerName(bare.getHostAddress()));
          assertThatThrownBy(() -> Net.connect(withName, byAddress))
              .isInstanceOf(SSLHandshakeException.class);
        });
  }
}

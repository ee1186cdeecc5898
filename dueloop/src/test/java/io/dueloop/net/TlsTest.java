package io.dueloop.net;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.Certificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TlsTest extends NetFixture {
  private static final NetOptions ANY_NAME = PLAIN.withResolver(host -> List.of(LOOPBACK));

  private static Tls client() throws Exception {
    return Tls.client(Certificates.client());
  }

  private static Tls server() throws Exception {
    return Tls.server(Certificates.server());
  }

  @ParameterizedTest
  @CsvSource({
    "localhost,localhost",
    "cache.test,cache.test",
    "cache.test.,cache.test",
    "127.0.0.1,''"
  })
  void theServerIsToldTheNameButNeverAnAddress(String host, String told) throws Exception {
    run(
        () -> {
          Server server =
              Net.listen(
                  ANY_PORT,
                  PLAIN.withTls(server()),
                  connection -> {
                    for (var name :
                        ((ExtendedSSLSession) requireNonNull(connection.tlsSession()))
                            .getRequestedServerNames()) {
                      connection.write(((SNIHostName) name).getAsciiName());
                    }
                  });
          assertThat(readAllAndClose(Net.connect(host, server.port(), ANY_NAME.withTls(client()))))
              .asString()
              .isEqualTo(told);
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"TLS_12", "TLS_13"})
  void aTrustedCertificateForAnotherNameIsRefused(Security security) throws Exception {
    run(
        () -> {
          Server server = Net.listen(ANY_PORT, security.server(), connection -> log.add("served"));
          assertThatThrownBy(
                  () -> Net.connect("other.test", server.port(), ANY_NAME.withTls(client())))
              .isInstanceOf(SSLHandshakeException.class)
              .hasMessageContaining("other.test");
          server.shutdown(ofHours(1));
          assertThat(log).isEmpty();
        });
  }

  @Test
  void connectTlsAcceptsOnlyACertificateThatItTrusts() throws Exception {
    run(
        () -> {
          int port =
              Net.listen(ANY_PORT, PLAIN.withTls(server()), connection -> connection.write("hi\n"))
                  .port();
          assertThat(readLineAndClose(Net.connectTls("localhost", port, Certificates.client())))
              .isEqualTo("hi");
          SSLContext trustsAnother =
              Certificates.context(new KeyManager[0], Certificates.trust(Certificates.CLIENT_KEYS));
          assertThatThrownBy(() -> Net.connectTls("localhost", port, trustsAnother))
              .isInstanceOf(SSLHandshakeException.class);
        });
  }

  @Test
  void alpnPicksTheServersFavouriteOfThoseOffered() throws Exception {
    run(
        () -> {
          NetOptions server = PLAIN.withTls(server().withApplicationProtocols("a", "b", "c"));
          Pair pair = pair(PLAIN.withTls(client().withApplicationProtocols("c", "b")), server);
          assertThat(pair.client().applicationProtocol()).isEqualTo("b");
          assertThat(pair.server().applicationProtocol()).isEqualTo("b");
          assertThat(pair(PLAIN.withTls(client()), server).client().applicationProtocol()).isNull();
          assertThatThrownBy(
                  () -> pair(PLAIN.withTls(client().withApplicationProtocols("z")), server))
              .isInstanceOf(SSLException.class)
              .hasMessageContaining("no_application_protocol");
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"TLS_12", "TLS_13"})
  void aServerThatRequiresACertificateServesOnlyClientsThatHaveOne(Security security)
      throws Exception {
    run(
        () -> {
          Tls strict =
              server()
                  .withClientCertificateRequired()
                  .withParameters(
                      parameters -> parameters.setProtocols(new String[] {security.version}));
          int port =
              Net.listen(
                      ANY_PORT,
                      PLAIN.withTls(strict),
                      connection -> {
                        log.add(
                            requireNonNull(connection.tlsSession()).getPeerPrincipal().getName());
                        connection.write("welcome\n");
                      })
                  .port();
          assertThatThrownBy(
                  () -> Net.connectTls("localhost", port, Certificates.client()).readLine())
              .isInstanceOf(IOException.class);
          SSLContext known =
              Certificates.context(
                  Certificates.keys(Certificates.CLIENT_KEYS),
                  Certificates.trust(Certificates.SERVER_KEYS));
          assertThat(readLineAndClose(Net.connectTls("localhost", port, known)))
              .isEqualTo("welcome");
          assertThat(log).containsExactly("CN=client");
        });
  }

  @Test
  void aServerThatIssuesNoTicketsAndAResumedSessionBothShakeHands() throws Exception {
    run(
        () -> {
          for (int seconds :
              new int[] {3_600, Integer.MAX_VALUE}) { // A ticket may last a week at most.
            SSLContext context = Certificates.server();
            context.getServerSessionContext().setSessionTimeout(seconds);
            int port =
                Net.listen(
                        ANY_PORT,
                        PLAIN.withTls(Tls.server(context)),
                        connection -> connection.write("hi\n"))
                    .port();
            SSLContext client = Certificates.client();
            assertThat(readLineAndClose(Net.connectTls("localhost", port, client))).isEqualTo("hi");
            assertThat(readLineAndClose(Net.connectTls("localhost", port, client))).isEqualTo("hi");
          }
        });
  }

  @Test
  void startTlsUsesAHelloThatArrivedWithTheLastPlainLine() throws Exception {
    run(
        () -> {
          Server server =
              Net.listen(
                  ANY_PORT,
                  connection -> {
                    log.add(connection.readLine());
                    connection.startTls(server());
                    echo(connection);
                  });
          Pair relay = pair(Security.NONE);
          Task<?> handshake = Async.spawn(() -> relay.client().startTls(client()));
          ByteBuffer joined = ByteBuffer.allocate(20_000).put(bytes("STARTTLS\r\n"));
          relay.server().read(joined);
          Connection onward = Net.connect(server.address());
          onward.write(joined.flip());
          Task<?> up = Async.spawn(() -> copy(relay.server(), onward));
          Task<?> down = Async.spawn(() -> copy(onward, relay.server()));
          handshake.await();
          relay.client().write("secret\n");
          assertThat(relay.client().readLine()).isEqualTo("secret");
          assertThat(log).containsExactly("STARTTLS");
          up.cancel();
          down.cancel();
        });
  }

  @Test
  void plainTextSentAheadOfStartTlsIsNeverReadAsIfItWereEncrypted() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.NONE);
          pair.client().write("STARTTLS\nsmuggled command\n");
          assertThat(pair.server().readLine()).isEqualTo("STARTTLS");
          assertThatThrownBy(() -> pair.server().startTls(server()))
              .isInstanceOf(SSLException.class);
          assertThatThrownBy(pair.server()::readLine).isInstanceOf(SSLException.class);
        });
  }

  @Test
  void cancellingStartTlsClosesTheConnection() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.NONE);
          Task<?> handshake = Async.spawn(() -> pair.client().startTls(client()));
          pair.server().readExactly(1);
          handshake.cancel();
          pair.client().closed().await();
          assertThatThrownBy(() -> readAll(pair.server())).isInstanceOf(SocketException.class);
        });
  }

  @ParameterizedTest
  @CsvSource({"TLS_12,0", "TLS_12,700", "TLS_13,0", "TLS_13,700"})
  void writesOfManyRecordsArriveWholeWhateverTheSizeOfARecord(Security security, int packet)
      throws Exception {
    Tls sending =
        server()
            .withParameters(
                parameters -> {
                  parameters.setProtocols(new String[] {security.version});
                  parameters.setMaximumPacketSize(packet);
                });
    run(
        () -> {
          Pair pair = pair(security.client(), PLAIN.withTls(sending));
          for (int size : new int[] {16_385, 65_536, 81_835, 81_836, 300_000, 3 << 20}) {
            Task<?> writer = Async.spawn(() -> pair.server().write(noise(size)));
            assertSameBytes(pair.client().readExactly(size), noise(size));
            writer.await();
          }
        });
  }

  @Test
  void aStreamThatEndsInsideARecordFails() throws Exception {
    run(
        () -> {
          Recorder recorder = new Recorder();
          Server server =
              Transports.listen(real, ANY_PORT, Security.TLS_13.server(), () -> recorder);
          try (Socket raw = new Socket(LOOPBACK, server.port())) {
            SSLSocket socket =
                (SSLSocket)
                    Certificates.client()
                        .getSocketFactory()
                        .createSocket(raw, "localhost", server.port(), false);
            Async.toThread(socket::startHandshake);
            raw.getOutputStream().write(new byte[] {23, 3, 3, 0, 100, 1});
            raw.shutdownOutput();
            recorder.await("closed");
          }
          assertThat(recorder.events).containsExactly("connected", "closed");
          assertThat(recorder.failure).hasMessageContaining("middle of a TLS record");
        });
  }

  @Test
  void writingAfterATls12PeerHasClosedSaysThatItHasNoHalfClose() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.TLS_12);
          pair.client().shutdownOutput();
          assertThat(pair.server().readLine()).isNull();
          assertThatThrownBy(() -> pair.server().write(new byte[20_000]))
              .hasMessageContaining("Only TLS 1.3 has a half-close");
        });
  }

  @Test
  void aSlowCertificateCheckHoldsUpNoTimerNorACancellation() throws Exception {
    SlowTrust slow = new SlowTrust();
    SSLContext context = Certificates.context(new KeyManager[0], new TrustManager[] {slow});
    run(
        () -> {
          int port =
              Net.listen(ANY_PORT, PLAIN.withTls(server()), connection -> connection.write("hi\n"))
                  .port();
          Task<Connection> patient = Async.spawn(() -> Net.connectTls("localhost", port, context));
          Task<Connection> hasty = Async.spawn(() -> Net.connectTls("localhost", port, context));
          until(() -> slow.checking.get() == 2);
          Async.sleep(ofMillis(5));
          hasty.cancel();
          until(hasty::isCancelled);
          assertThat(patient.isDone()).isFalse();
          slow.finish.complete(true);
          assertThat(readLineAndClose(patient.await())).isEqualTo("hi");
        });
  }

  @Test
  void settingsForTheWrongSideAreRefused() throws Exception {
    run(
        () -> {
          assertThatThrownBy(() -> Net.listen(ANY_PORT, PLAIN.withTls(client()), NetFixture::echo))
              .hasMessageContaining("Use Tls.server");
          Server server = Net.listen(ANY_PORT, NetFixture::echo);
          assertThatThrownBy(() -> Net.connect(server.address(), PLAIN.withTls(server())))
              .hasMessageContaining("Use Tls.client");
        });
  }

  private static final class SlowTrust implements X509TrustManager {
    final AtomicInteger checking = new AtomicInteger();
    final CompletableFuture<Boolean> finish =
        new CompletableFuture<Boolean>().orTimeout(60, SECONDS);

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {
      checking.incrementAndGet();
      finish.join();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      throw new CertificateException("This is a client's trust manager.");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }

  /** What the hosts file says of 127.0.0.1, usually "localhost", stands for reverse DNS. */
  @Test
  void onlyANameThatTheCallerGaveIsChecked() throws Exception {
    byte[] loopback = {127, 0, 0, 1};
    run(
        () -> {
          int port = Net.listen(ANY_PORT, PLAIN.withTls(server()), connection -> {}).port();
          for (String given : new String[] {"localhost", "cache.test", null}) {
            InetSocketAddress address =
                new InetSocketAddress(InetAddress.getByAddress(given, loopback), port);
            log.add(Async.toThread(address::getHostName));
            try (Connection connection = Net.connect(address, PLAIN.withTls(client()))) {
              assertThat(connection.tlsSession().getPeerHost())
                  .isEqualTo(given != null ? given : "127.0.0.1");
            }
          }
        });
    assumeThat(log.get(2)).as("the reverse name of loopback").isNotEqualTo("127.0.0.1");
  }
}

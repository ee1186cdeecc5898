package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.task.Awaitable;
import io.dueloop.testing.Certificates;
import io.dueloop.testing.ChildJvm;
import java.lang.management.ManagementFactory;
import java.net.SocketException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransportTest extends NetFixture {
  private final Recorder client = new Recorder();
  private final Recorder server = new Recorder();

  private Transport connect(NetOptions clientOptions, NetOptions serverOptions) throws Exception {
    Server listener = Transports.listen(real, ANY_PORT, serverOptions, () -> server);
    return Transports.connect(real, listener.address(), clientOptions, client).await();
  }

  @ParameterizedTest
  @EnumSource
  void anEchoNeedsNoTask(Security security) throws Exception {
    Server listener = Transports.listen(real, ANY_PORT, security.server(), () -> Transport::write);
    Transports.connect(
        real,
        listener.address(),
        security.client(),
        new Protocol() {
          @Override
          public void connected(Transport transport) {
            listener.stopAccepting();
            transport.write(ByteBuffer.wrap(bytes("ping")));
          }

          @Override
          public void received(Transport transport, ByteBuffer data) {
            log.add(UTF_8.decode(data).toString());
            transport.close();
          }
        });
    real.runUntilIdle();
    assertThat(log).containsExactly("ping");
    assertThat(listener.closed().isDone()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void pausingTheReaderPausesTheWriterAndBothResume(Security security) throws Exception {
    byte[] large = noise(2 << 20);
    run(
        () -> {
          Transport transport = connect(small(security.client()), small(security.server()));
          server.transport().pauseReading();
          transport.write(ByteBuffer.wrap(large));
          untilStalled(transport::unsentBytes);
          assertThat(client.events).containsExactly("connected", "pause");
          assertThat(server.bytes.size()).isZero();
          server.transport().resumeReading();
          client.await("resume");
          transport.close();
          server.await("end");
          server.transport().close();
          server.await("closed");
          client.await("closed");
        });
    assertSameBytes(server.bytes.toByteArray(), large);
    assertThat(client.events).containsExactly("connected", "pause", "resume", "closed");
    assertThat(server.events).containsExactly("connected", "end", "closed");
    assertThat(client.failure).isNull();
    assertThat(server.failure).isNull();
  }

  @Test
  void aProtocolThatIgnoresThePauseFailsAtTheUnsentLimit() throws Exception {
    run(
        () -> {
          Transport transport = connect(small(PLAIN).withUnsentLimit(1 << 20), small(PLAIN));
          while (!transport.isClosing()) {
            assertThat(transport.unsentBytes()).isLessThan(2 << 20);
            transport.write(ByteBuffer.allocate(50_000));
          }
          client.await("closed");
          server.await("closed");
        });
    assertThat(client.failure).hasMessageContaining("withUnsentLimit");
    assertThat(server.failure).as("a stream that is cut short is reset").isNotNull();
  }

  @Test
  void aWriteAfterCloseIsDroppedAndHarmsNoEarlierOne() throws Exception {
    byte[] large = noise(2 << 20);
    run(
        () -> {
          Transport transport = connect(small(PLAIN).withUnsentLimit(1000), small(PLAIN));
          transport.write(ByteBuffer.wrap(large));
          transport.close();
          transport.write(ByteBuffer.allocate(1));
          client.await("closed");
          assertThat(client.failure).isNull();
          server.await("end");
        });
    assertSameBytes(server.bytes.toByteArray(), large);
  }

  @Test
  void whatAProtocolThrowsIsReportedAndAbortsItsConnection() throws Exception {
    RuntimeException bug = new IllegalStateException("bug");
    run(
        () -> {
          Server listener =
              Transports.listen(
                  real,
                  ANY_PORT,
                  PLAIN,
                  () ->
                      (transport, data) -> {
                        throw bug;
                      });
          Connection connection = Net.connect(listener.address());
          connection.write("x");
          assertThatThrownBy(connection::readLine).isInstanceOf(SocketException.class);
        });
    assertThat(takeFailures()).extracting(LoopFailure::error).containsExactly(bug);
  }

  @Test
  void startTlsTakesWhatIsLeftInTheBufferAndEncryptsWhatIsWrittenNext() throws Exception {
    Tls serverSide = Tls.server(Certificates.server());
    byte[] large = noise(200_000);
    run(
        () -> {
          Server listener =
              Transports.listen(
                  real,
                  ANY_PORT,
                  PLAIN,
                  () ->
                      new Recorder() {
                        @Override
                        public void received(Transport transport, ByteBuffer data) {
                          if (transport.tlsSession() != null) {
                            transport.write(data);
                          } else if (data.get() == '!') {
                            transport.startTls(serverSide);
                          }
                        }
                      });
          Transport transport = Transports.connect(real, listener.address(), PLAIN, client).await();
          transport.write(ByteBuffer.wrap(bytes("!")));
          Awaitable<SSLSession> handshake = transport.startTls(Tls.client(Certificates.client()));
          transport.write(ByteBuffer.wrap(large));
          assertThatThrownBy(() -> transport.startTls(serverSide))
              .hasMessageContaining("has TLS already");
          assertThat(handshake.await()).isSameAs(transport.tlsSession());
          until(() -> client.bytes.size() == large.length);
        });
    assertSameBytes(client.bytes.toByteArray(), large);
    assertThat(client.events).containsExactly("connected", "pause", "resume");
  }

  @Test
  void aFailedStartTlsIsToldToTheProtocolAndNotReportedAgain() throws Exception {
    run(
        () -> {
          connect(PLAIN, PLAIN).write(ByteBuffer.wrap(bytes("this is no handshake")));
          server.transport().startTls(Tls.server(Certificates.server()));
          client.transport().write(ByteBuffer.wrap(bytes("nor is this one")));
          server.await("closed");
        });
    real.close();
    assertThat(server.failure).isInstanceOf(SSLException.class);
    assertThat(takeFailures()).isEmpty();
  }

  @Test
  void closingTheLoopTellsEachProtocolOnce() throws Exception {
    run(
        () -> {
          connect(PLAIN, PLAIN);
          server.await("connected");
        });
    real.close();
    assertThat(client.events).containsExactly("connected", "closed");
    assertThat(server.events).containsExactly("connected", "closed");
    assertThat(client.failure).hasMessageContaining("loop was closed");
  }

  @Test
  void aReadAllocatesNothing() throws Exception {
    assertThat(ChildJvm.run(PingPong.class)).contains("bytes per read: 0");
  }

  /** In a JVM of its own, because the JDK's selector boxes descriptors above 127. */
  static final class PingPong {
    private static final int READS = 10_000;
    private static int reads;

    public static void main(String[] args) throws Exception {
      com.sun.management.ThreadMXBean bean =
          (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
      try (EventLoop loop = EventLoop.create()) {
        Protocol bounce =
            (transport, data) -> {
              transport.write(data);
              if (++reads % READS == 0) {
                loop.stop();
              }
            };
        NetOptions options = NetOptions.defaults().withIdleTimeout(ofHours(1));
        Server server = Transports.listen(loop, ANY_PORT, options, () -> bounce);
        Awaitable<Transport> client = Transports.connect(loop, server.address(), options, bounce);
        client.onDone(() -> client.resultNow().write(ByteBuffer.allocate(100)));
        loop.runForever();
        long before = bean.getCurrentThreadAllocatedBytes();
        loop.runForever();
        long allocated = bean.getCurrentThreadAllocatedBytes() - before;
        System.out.println("bytes per read: " + allocated / READS);
      }
    }
  }
}

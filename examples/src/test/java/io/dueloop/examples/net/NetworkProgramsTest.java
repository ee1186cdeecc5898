package io.dueloop.examples.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.examples.Failing;
import io.dueloop.examples.cache.CacheServer;
import io.dueloop.testing.ChildJvm;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The network examples as a user runs them: each in a JVM of its own, over TCP. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NetworkProgramsTest {
  @Test
  void theCacheServerNamesItsPortServesAndStopsOnASignal() throws Exception {
    try (ChildJvm server = start(CacheServer.class, 0);
        Socket socket = new Socket("127.0.0.1", portOf(server))) {
      socket.getOutputStream().write("SET k v EX 600\r\nGET k\r\n".getBytes(UTF_8));
      assertThat(socket.getInputStream().readNBytes(12))
          .asString(UTF_8)
          .isEqualTo("+OK\r\n$1\r\nv\r\n");
      server.signal("TERM");
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
      assertThat(server.finish(143).lines().skip(1)).containsExactly("Stopped");
    }
  }

  @Test
  void theEchoServerSendsEveryByteBackAndThenCloses() throws Exception {
    byte[] sent = new byte[20_000];
    new Random(1).nextBytes(sent);
    try (ChildJvm server = start(EchoServer.class, 0);
        Socket socket = new Socket("127.0.0.1", portOf(server))) {
      socket.getOutputStream().write(sent);
      socket.shutdownOutput();
      assertThat(socket.getInputStream().readAllBytes()).isEqualTo(sent);
    }
  }

  @Test
  @Tag("slow")
  void theLineClientAndTheEchoServerTalkThroughTls(@TempDir Path folder) throws Exception {
    String keys = folder.resolve("keys.p12").toString();
    String certificate = folder.resolve("server.pem").toString();
    keytool(keys, "-genkeypair", "-keyalg", "EC", "-dname", "CN=test", "-ext", "san=ip:127.0.0.1");
    keytool(keys, "-exportcert", "-rfc", "-file", certificate);
    try (ChildJvm server = start(EchoServer.class, 0, keys, "secret")) {
      assertThat(
              ChildJvm.run(TypesTwoLines.class, "127.0.0.1", portOf(server), certificate).lines())
          .containsExactly("one", "two");
    }
  }

  /** The line client, with its input. */
  static final class TypesTwoLines {
    private TypesTwoLines() {}

    public static void main(String[] args) throws Exception {
      System.setIn(new ByteArrayInputStream("one\ntwo\n".getBytes(UTF_8)));
      LineClient.main(args);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"65536", "redis"})
  void aBadPortGetsTheUsage(String port) throws Exception {
    assertThat(Failing.output(2, CacheServer.class, port))
        .startsWith("Usage: bin/example cache-server PORT");
  }

  @Test
  void aPortInUseIsNamedInOneLine() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      String port = Integer.toString(taken.getLocalPort());
      assertThat(Failing.output(1, CacheServer.class, port))
          .contains("Cannot bind", port)
          .hasLineCount(1);
    }
  }

  private static ChildJvm start(Class<?> example, Object... args) throws IOException {
    return new ChildJvm("", List.of(), example, args);
  }

  private static int portOf(ChildJvm server) {
    server.awaitOutput("\n");
    String line = server.output().lines().findFirst().orElseThrow();
    assertThat(line).startsWith("Listening on 127.0.0.1:");
    return Integer.parseInt(line.substring(line.indexOf(':') + 1));
  }

  private static void keytool(String keys, String... arguments) throws Exception {
    String tool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    ProcessBuilder builder = new ProcessBuilder(tool, "-keystore", keys, "-storepass", "secret");
    builder.command().addAll(List.of(arguments));
    Process keytool = builder.redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();
  }
}

package io.dueloop.examples.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.examples.Launch;
import io.dueloop.examples.cache.CacheServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The network examples as a user runs them: each in a JVM of its own, over TCP. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NetworkProgramsTest {
  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void endThePrograms() {
    started.forEach(Process::destroyForcibly);
  }

  @Test
  void theCacheServerNamesItsPortServesAndStopsOnASignal() throws Exception {
    Process server = start(CacheServer.class, "0");
    try (Socket socket = new Socket("127.0.0.1", portOf(server))) {
      socket.getOutputStream().write("SET k v EX 600\r\nGET k\r\n".getBytes(UTF_8));
      assertThat(socket.getInputStream().readNBytes(12))
          .asString(UTF_8)
          .isEqualTo("+OK\r\n$1\r\nv\r\n");
      server.toHandle().destroy();
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
    assertThat(server.inputReader(UTF_8).lines()).containsExactly("Stopped");
  }

  @Test
  void theEchoServerSendsEveryByteBackAndThenCloses() throws Exception {
    byte[] sent = new byte[20_000];
    new Random(1).nextBytes(sent);
    try (Socket socket = new Socket("127.0.0.1", portOf(start(EchoServer.class, "0")))) {
      socket.getOutputStream().write(sent);
      socket.shutdownOutput();
      assertThat(socket.getInputStream().readAllBytes()).isEqualTo(sent);
    }
  }

  @Test
  void theLineClientAndTheEchoServerTalkThroughTls(@TempDir Path folder) throws Exception {
    String keys = folder.resolve("keys.p12").toString();
    String certificate = folder.resolve("server.pem").toString();
    keytool(keys, "-genkeypair", "-keyalg", "EC", "-dname", "CN=test", "-ext", "san=ip:127.0.0.1");
    keytool(keys, "-exportcert", "-rfc", "-file", certificate);
    int port = portOf(start(EchoServer.class, "0", keys, "secret"));
    Process client = start(LineClient.class, "127.0.0.1", Integer.toString(port), certificate);
    try (OutputStream input = client.getOutputStream()) {
      input.write("one\ntwo\n".getBytes(UTF_8));
    }
    assertThat(client.inputReader(UTF_8).lines()).containsExactly("one", "two");
    assertThat(client.waitFor()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"65536", "redis"})
  void aBadPortGetsTheUsage(String port) throws Exception {
    Launch launch = Launch.of(CacheServer.class, port);
    assertThat(launch.output()).startsWith("Usage: bin/example cache-server PORT");
    assertThat(launch.status()).isEqualTo(2);
  }

  @Test
  void aPortInUseIsNamedInOneLine() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      String port = Integer.toString(taken.getLocalPort());
      Launch launch = Launch.of(CacheServer.class, port);
      assertThat(launch.output()).contains("Cannot bind", port).hasLineCount(1);
      assertThat(launch.status()).isEqualTo(1);
    }
  }

  private Process start(Class<?> example, String... arguments) throws IOException {
    Process process = Launch.start(example, arguments);
    started.add(process);
    return process;
  }

  private static int portOf(Process server) throws IOException {
    String line = server.inputReader(UTF_8).readLine();
    assertThat(line).startsWith("Listening on 127.0.0.1:");
    return Integer.parseInt(line.substring(line.indexOf(':') + 1));
  }

  private static void keytool(String keys, String... arguments) throws Exception {
    String tool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    ProcessBuilder builder = new ProcessBuilder(tool, "-keystore", keys, "-storepass", "secret");
    builder.command().addAll(List.of(arguments));
    Launch.of(builder.redirectErrorStream(true).start()).successfulOutput();
  }
}

package io.dueloop.examples.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.VirtualClock;
import io.dueloop.junit.LoopTest;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A Unix-domain socket delivers within the write, so the clock never jumps past bytes in flight.
 */
@LoopTest
class CacheServerTest {
  private Server server;
  private Connection client;

  @BeforeEach
  void start(EventLoop loop, VirtualClock clock, @TempDir Path folder) throws IOException {
    clock.waitBeforeJump(Duration.ofMillis(1));
    Async.run(
        loop,
        () -> {
          server = new CacheServer(UnixDomainSocketAddress.of(folder.resolve("s"))).server;
          client = connect();
        });
  }

  @AfterEach
  void close(EventLoop loop) {
    Async.run(loop, () -> server.shutdown(Duration.ZERO));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          PING; ping hi;;  EcHo   there               | +PONG $2 hi $5 there
          GET k; SET k v; GET k; DBSIZE               | $-1 +OK $1 v :1
          SET a 1; SET b 2; DEL a b c a; DBSIZE       | +OK +OK :2 :0
          TTL k; SET k v; TTL k; EXPIRE k 9; TTL k    | :-2 +OK :-1 :1 :9
          SET k v px 2600; TTL k; SET k w; TTL k      | +OK :3 +OK :-1
          EXPIRE k 9; SET k v; EXPIRE k -1; GET k     | :0 +OK :1 $-1
          INCR n; EXPIRE n 9; INCR n; TTL n           | :1 :1 :2 :9
          RPUSH q a b; LPOP q; LPOP q; LPOP q; DBSIZE | :2 $1 a $1 b $-1 :0
          RPUSH q a; BLPOP p q 0                      | :1 *2 $1 q $1 a
          RPUSH q a; SET q v; GET q                   | :1 +OK $1 v
          FLUSHALL; PING                              | -ERR unknown command 'FLUSHALL' +PONG
          SET k v; SET k w EX 0; GET k                | +OK -ERR invalid expire time $1 v
          SET k v EX 9223372036854775807              | -ERR invalid expire time
          SET k v EX; SET k v NX 1                    | -ERR syntax error -ERR syntax error
          SET n 01; INCR n                            | +OK -ERR value is not an integer or out of range
          SET n 9223372036854775807; INCR n           | +OK -ERR increment or decrement would overflow
          BLPOP q -1                                  | -ERR timeout is not a float or out of range
          """)
  void aPipelineGetsItsRepliesInOrder(String requests, String replies) throws IOException {
    client.write(requests.replace(";", "\r\n") + "\n");
    client.shutdownOutput();
    assertThat(rest(client)).isEqualTo(replies);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PING a b",
        "ECHO",
        "GET",
        "SET k",
        "DEL",
        "EXPIRE k",
        "TTL",
        "INCR a b",
        "DBSIZE a",
        "RPUSH q",
        "LPOP",
        "BLPOP q"
      })
  void theNumberOfArgumentsIsChecked(String request) throws IOException {
    assertThat(ask(request)).startsWith("-ERR wrong number of arguments");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET list", "INCR list", "RPUSH text a", "LPOP text", "BLPOP text 0"})
  void stringsAndListsDoNotMix(String request) throws IOException {
    ask("SET text v");
    ask("RPUSH list a");
    assertThat(ask(request)).startsWith("-WRONGTYPE");
  }

  @Test
  void anyBytesSurviveARequestThatArrivesByteByByte() throws IOException {
    String value = "$5\r\n\0\r\n\u00ff \r\n";
    for (byte next : ("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n" + value + "GET k\n").getBytes(ISO_8859_1)) {
      client.write(new byte[] {next});
      settle();
    }
    assertThat(client.readExactly(5 + value.length()))
        .asString(ISO_8859_1)
        .isEqualTo("+OK\r\n" + value);
  }

  @Test
  void aCommandsNameCannotForgeAReply() throws IOException {
    assertThat(ask("*1\r\n$6\r\nx\r\n+OK")).isEqualTo("-ERR unknown command 'x  +OK'");
  }

  @Test
  void aRequestOfExactlyTheLimitIsServed() throws IOException {
    int length = (1 << 20) - "SETk".length();
    assertThat(ask("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$" + length + "\r\n" + "x".repeat(length)))
        .isEqualTo("+OK");
    assertThat(ask("GET k")).isEqualTo("$" + length);
  }

  static Stream<String> badRequests() {
    return Stream.of(
        "*x\r\n",
        "*-1\r\n",
        "*10001\r\n",
        "*1\r\n:1\r\n",
        "*1\r\n$-1\r\n",
        "*1\r\n$2147483647\r\n",
        "*1\r\n$1\r\nabc",
        "*2\r\n$1048576\r\n" + "x".repeat(1 << 20) + "\r\n$1\r\n",
        "x".repeat(4 << 20));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("badRequests")
  void aMalformedOrHugeRequestGetsAnErrorAndEndsOnlyItsConnection(String request)
      throws IOException {
    Connection bad = connect();
    bad.write("PING\r\n" + request);
    assertThat(rest(bad)).startsWith("+PONG -ERR Protocol error: ");
    assertThat(ask("PING")).isEqualTo("+PONG");
  }

  @Test
  void aClientThatNeverReadsIsNoLongerServed() throws IOException {
    ask("SET k " + "x".repeat(60_000));
    connect().write("GET k\nINCR served\n".repeat(1000));
    settle();
    assertThat(Integer.parseInt(ask("INCR served").substring(1))).isBetween(2, 200);
  }

  @Test
  void aKeyExpiresOnTimeUnlessItsExpiryWasMovedOrRemoved() throws IOException {
    for (String key : List.of("due", "moved", "replaced", "deleted")) {
      ask("SET " + key + " 1 EX 10");
    }
    ask("EXPIRE moved 20");
    ask("SET replaced 2");
    ask("DEL deleted");
    ask("INCR deleted");
    Async.sleep(Duration.ofMillis(9999));
    assertThat(ask("DBSIZE")).isEqualTo(":4");
    Async.sleep(Duration.ofMillis(1));
    assertThat(ask("GET due")).isEqualTo("$-1");
    assertThat(ask("DBSIZE")).isEqualTo(":3");
    Async.sleep(Duration.ofSeconds(10));
    assertThat(ask("GET moved")).isEqualTo("$-1");
    assertThat(ask("DBSIZE")).isEqualTo(":2");
  }

  @Test
  void aConnectionIsClosedFiveMinutesAfterItsLastRequest() throws IOException {
    Async.sleep(Duration.ofMinutes(4));
    ask("PING");
    assertThat(rest(client)).isEmpty();
    assertThat(now()).isEqualTo(Duration.ofMinutes(9));
  }

  @Test
  void blpopGivesUpAtItsLimitAndTakesNoLaterItem() throws IOException {
    assertThat(ask("BLPOP q 1.5")).isEqualTo("*-1");
    assertThat(now()).isEqualTo(Duration.ofMillis(1500));
    ask("RPUSH q a");
    assertThat(ask("LPOP q")).isEqualTo("$1");
  }

  @Test
  void waitingClientsAreNotIdleAndAreServedInOrder() throws IOException {
    Connection first = waiting("BLPOP p q 0");
    Connection second = waiting("BLPOP q 0");
    Async.sleep(Duration.ofHours(1));
    client = connect();
    client.write("RPUSH q a b\nRPUSH p c\nLPOP p\n");
    assertThat(rest(client)).isEqualTo(":2 :1 $1 c");
    assertThat(rest(first)).isEqualTo("*2 $1 q $1 a");
    assertThat(rest(second)).isEqualTo("*2 $1 q $1 b");
  }

  @ParameterizedTest
  @CsvSource({"false, 0", "false, 1", "false, 2", "false, 9", "true, 0", "true, 1", "true, 9"})
  void aBlpopWhoseClientLeftLosesNoItem(boolean abort, int iterationsBeforeThePush)
      throws IOException {
    Connection leaver = waiting("BLPOP q 0\nLPOP q");
    if (abort) {
      leaver.abort();
    } else {
      leaver.shutdownOutput();
    }
    for (int i = 0; i < iterationsBeforeThePush; i++) {
      Async.yieldNow();
    }
    ask("RPUSH q a");
    settle();
    assertThat(ask("LPOP q")).isEqualTo("$1");
  }

  @Test
  void stoppingFinishesARequestInFlightAndDoesNotWaitOutTheGraceForQuietClients() throws Exception {
    Connection blocked = waiting("BLPOP q 0");
    client.write("ECHO in");
    Task<?> stop = Async.spawn(() -> server.shutdown(CacheServer.GRACE));
    settle();
    assertThatThrownBy(this::connect).isInstanceOf(IOException.class);
    client.write("flight\n");
    assertThat(rest(client)).isEqualTo("$8 inflight");
    client.close();
    assertThat(rest(blocked)).isEmpty();
    blocked.close();
    stop.await();
    assertThat(now()).isEqualTo(Duration.ofMillis(202));
  }

  @Test
  void stoppingCutsOffABusyClientAfterTwoSeconds() throws Exception {
    Task<?> stop = Async.spawn(() -> server.shutdown(CacheServer.GRACE));
    for (int i = 0; i < 13; i++) {
      Async.sleep(Duration.ofMillis(150));
      assertThat(ask("PING")).isEqualTo("+PONG");
    }
    stop.await();
    assertThat(now()).isEqualTo(Duration.ofSeconds(2));
  }

  private Connection connect() throws IOException {
    return Net.connect(server.address());
  }

  private Connection waiting(String request) throws IOException {
    Connection connection = connect();
    connection.write(request + "\n");
    settle();
    return connection;
  }

  /** The first line of the reply. */
  private String ask(String request) throws IOException {
    client.write(request + "\r\n");
    return client.readLine();
  }

  /** The lines up to the end of the stream, joined by spaces. */
  private static String rest(Connection connection) throws IOException {
    List<String> lines = new ArrayList<>();
    for (String line; (line = connection.readLine()) != null; ) {
      lines.add(line);
    }
    return String.join(" ", lines);
  }

  /** The clock moves only once nothing else can. */
  private static void settle() {
    Async.sleep(Duration.ofMillis(1));
  }

  private static Duration now() {
    return Duration.ofNanos(EventLoop.current().time());
  }
}

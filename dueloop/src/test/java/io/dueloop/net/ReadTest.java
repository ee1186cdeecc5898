package io.dueloop.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.OnFastestKind;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

@OnFastestKind
class ReadTest extends NetFixture {
  ReadTest(TaskThreads threads) {
    super(threads);
  }

  private static Connection receiving(String text, NetOptions options) throws Exception {
    Pair pair = pair(PLAIN, options);
    pair.client().write(text);
    pair.client().close();
    return pair.server();
  }

  @Test
  void aLineEndsInLfOrCrLfOrIfAllowedInTheEndOfTheStream() throws Exception {
    run(
        () -> {
          Connection connection =
              receiving("a\n\r\nb\rc\r\nlast", PLAIN.withUnterminatedLastLine());
          for (String line; (line = connection.readLine()) != null; ) {
            log.add(line);
          }
          assertThat(log).containsExactly("a", "", "b\rc", "last");
          assertThat(connection.read(ByteBuffer.allocate(1))).isEqualTo(-1);
          assertThat(connection.read(ByteBuffer.allocate(0))).isZero();
        });
  }

  @Test
  void aLineMayReachTheLimitButNotPassIt() throws Exception {
    run(
        () -> {
          Connection connection = receiving("1234\r\n12345\n", PLAIN.withLineLimit(4));
          assertThat(connection.readLine()).isEqualTo("1234");
          assertThatThrownBy(connection::readLine)
              .isInstanceOf(LineTooLongException.class)
              .hasMessageContainingAll("4 bytes", "withLineLimit");
          assertThatThrownBy(() -> connection.readUntil(bytes("\n")))
              .isInstanceOf(LineTooLongException.class)
              .hasMessageContaining("4 bytes");
          assertThat(readAll(connection)).asString().isEqualTo("12345\n");
        });
  }

  @Test
  void anEndlessLineFailsAt64KiB() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.NONE);
          Task<?> flood = Async.spawn(() -> flood(pair.client(), new AtomicLong()));
          assertThatThrownBy(pair.server()::readLine)
              .isInstanceOf(LineTooLongException.class)
              .hasMessageContaining("65536 bytes");
          flood.cancel();
        });
  }

  @Test
  void aShortReadSaysWhatItGotAndConsumesNothing() throws Exception {
    run(
        () -> {
          Connection connection = receiving("a--b-c", PLAIN.withReadLimit(Integer.MAX_VALUE));
          assertThat(connection.readUntil(bytes("--"))).asString().isEqualTo("a");
          assertThatThrownBy(() -> connection.readExactly(Integer.MAX_VALUE))
              .isInstanceOf(EOFException.class)
              .hasMessageContaining("3 of the 2147483647 bytes");
          assertThatThrownBy(() -> connection.readUntil(bytes("--")))
              .isInstanceOf(EOFException.class)
              .hasMessageContaining("3 bytes with no delimiter");
          assertThat(connection.readExactly(3)).asString().isEqualTo("b-c");
          assertThat(connection.readUntil(bytes("--"))).isNull();
        });
  }

  @Test
  void aCancelledReadConsumesNothingInWhicheverIterationItIsCancelled() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.NONE);
          for (int iterations = 0; iterations < 8; iterations++) {
            pair.client().write("half ");
            Task<String> reader = Async.spawn(() -> String.valueOf(pair.server().readLine()));
            yieldTimes(3);
            pair.client().write("a line\n");
            yieldTimes(iterations);
            reader.cancel();
            until(reader::isDone);
            assertThat(reader.isCancelled() ? pair.server().readLine() : reader.resultNow())
                .isEqualTo("half a line");
          }
        });
  }

  @Test
  void aSecondReaderIsRefusedAndClosingWakesTheFirst() throws Exception {
    run(
        () -> {
          Connection connection = pair(Security.NONE).client();
          Task<?> first = Async.spawn(() -> connection.readExactly(1));
          Async.yieldNow();
          assertThatThrownBy(connection::readLine)
              .isInstanceOf(IllegalStateException.class)
              .hasMessageContaining("another task");
          connection.close();
          assertThatThrownBy(first::await)
              .isInstanceOf(IOException.class)
              .hasMessageContaining("closed");
        });
  }

  @Test
  void bytesThatCameBeforeAResetCanBeReadAndThenItThrows() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.NONE);
          pair.client().write("one\ntwo\ncut sho");
          assertThat(pair.server().readLine()).isEqualTo("one");
          pair.client().abort();
          pair.server().inputEnded().await();
          assertThat(pair.server().readLine()).isEqualTo("two");
          assertThatThrownBy(pair.server()::readLine)
              .isInstanceOf(SocketException.class)
              .cause()
              .isSameAs(pair.server().failure());
        });
  }

  @Test
  void inputHasEndedOnceThePeerEndsOrResetsOrWeClose() throws Exception {
    run(
        () -> {
          Pair ended = pair(Security.NONE);
          ended.client().write("one\ntwo\n");
          ended.server().readLine();
          assertThat(ended.server().isInputEnded()).isFalse();
          ended.client().shutdownOutput();
          until(ended.server()::isInputEnded);
          assertThat(ended.server().readLine()).isEqualTo("two");
          assertThat(ended.client().isInputEnded()).isFalse();

          Pair reset = pair(Security.NONE);
          reset.client().abort();
          assertThat(reset.client().isInputEnded()).isTrue();
          until(reset.server()::isInputEnded);
          assertThat(reset.server().failure()).isNotNull();
        });
  }

  @Test
  void readsAndWritesOutsideATaskThrowEvenIfTheyWouldNotWait() throws Exception {
    Connection connection = Async.run(real, () -> receiving("line\n", PLAIN));
    assertThatThrownBy(connection::readLine).hasMessageContaining("only inside a task");
    assertThatThrownBy(() -> connection.write("x")).hasMessageContaining("only inside a task");
  }

  @Test
  void aTornLineIsNoLineAndItsBytesStayToBeRead() throws Exception {
    run(
        () -> {
          Connection connection = receiving("pay 5\npay 100", PLAIN);
          assertThat(connection.readLine()).isEqualTo("pay 5");
          assertThatThrownBy(connection::readLine)
              .isInstanceOf(EOFException.class)
              .hasMessageContainingAll("7 bytes", "withUnterminatedLastLine");
          assertThat(readAll(connection)).asString().isEqualTo("pay 100");
          assertThat(connection.readLine()).isNull();
        });
  }

  @Test
  void aLengthAboveTheLimitIsRefusedAtOnce() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.NONE);
          pair.client().write("POST /");
          int length = ByteBuffer.wrap(pair.server().readExactly(4)).getInt();
          assertThatThrownBy(() -> pair.server().readExactly(length))
              .isInstanceOf(IOException.class)
              .hasMessageContainingAll("1347375956", "67108864", "withReadLimit");
          assertThat(pair.server().readExactly(2)).asString().isEqualTo(" /");
        });
  }

  @Test
  void aReadUnderADeadlineThatHasPassedStillGetsItsLineSoon() throws Exception {
    run(
        () -> {
          Pair pair = pair(Security.NONE);
          pair.client().write("stop\n");
          pair.client().flush();
          String line = null;
          for (int tries = 0; line == null && tries < 3; tries++) {
            line = Async.timeoutOrElse(Duration.ZERO, pair.server()::readLine, () -> null);
          }
          assertThat(line).isEqualTo("stop");
        });
  }

  @Test
  void aRaceOfReadsLosesNoLine() throws Exception {
    run(
        () -> {
          List<Pair> pairs = List.of(pair(Security.NONE), pair(Security.NONE));
          for (Pair pair : pairs) {
            pair.client().write("1\n2\n");
            pair.client().flush();
          }
          for (int i = 0; i < 4; i++) {
            log.add(
                Async.race(
                    List.of(pairs.get(0).server()::readLine, pairs.get(1).server()::readLine)));
          }
          assertThat(log).containsExactlyInAnyOrder("1", "2", "1", "2");
        });
  }
}

package io.dueloop.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.net.NetFixture.Pair;
import io.dueloop.net.NetFixture.Security;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.jspecify.annotations.Nullable;

/** Random messages through a relay that cuts and joins the bytes, the handshake's included. */
class StreamPropertyTest {
  private static final byte[] DELIMITER = {'-', '-', '>'};

  private enum Kind {
    LF,
    CRLF,
    DELIMITED,
    COUNTED
  }

  private record Message(Kind kind, String text) {
    String framed() {
      return text
          + switch (kind) {
            case LF -> "\n";
            case CRLF -> "\r\n";
            case DELIMITED -> "-->";
            case COUNTED -> "";
          };
    }

    @Nullable String readFrom(Connection connection) throws IOException {
      return switch (kind) {
        case LF, CRLF -> connection.readLine();
        case DELIMITED -> new String(requireNonNull(connection.readUntil(DELIMITER)), UTF_8);
        case COUNTED -> new String(connection.readExactly(text.getBytes(UTF_8).length), UTF_8);
      };
    }
  }

  @Property(tries = 45, seed = "20261225", shrinking = ShrinkingMode.OFF)
  void messagesArriveUnchangedHoweverTheStreamIsCut(@ForAll long seed, @ForAll Security security)
      throws Exception {
    Random random = new Random(seed);
    List<Message> messages = Stream.generate(() -> message(random)).limit(40).toList();
    Async.run(
        () ->
            Async.timeout(
                ofSeconds(30),
                () ->
                    TaskGroup.run(
                        group -> {
                          Pair near = NetFixture.pair(Security.NONE);
                          Pair far = NetFixture.pair(Security.NONE);
                          group.spawn(
                              () -> relay(near.server(), far.client(), new Random(seed + 1)));
                          group.spawn(
                              () -> relay(far.client(), near.server(), new Random(seed + 2)));
                          group.spawn(
                              () -> {
                                try (Connection receiver =
                                    secured(far.server(), security.server())) {
                                  for (Message message : messages) {
                                    assertThat(message.readFrom(receiver))
                                        .isEqualTo(message.text());
                                  }
                                  assertThat(receiver.readLine()).isNull();
                                }
                              });
                          try (Connection sender = secured(near.client(), security.client())) {
                            ByteBuffer all =
                                UTF_8.encode(
                                    messages.stream()
                                        .map(Message::framed)
                                        .collect(Collectors.joining()));
                            for (int end = all.limit(); all.position() < end; ) {
                              sender.write(all.limit(Math.min(end, all.position() + size(random))));
                              NetFixture.yieldTimes(random.nextInt(3));
                            }
                          }
                        })));
  }

  private static Connection secured(Connection connection, NetOptions options) throws IOException {
    if (options.values.tls != null) {
      connection.startTls(options.values.tls);
    }
    return connection;
  }

  private static void relay(Connection from, Connection to, Random random) throws IOException {
    ByteBuffer piece = ByteBuffer.allocate(1 << 15);
    while (from.read(piece.clear().limit(size(random))) >= 0) {
      to.write(piece.flip());
      NetFixture.yieldTimes(random.nextInt(4));
    }
    to.shutdownOutput();
  }

  private static Message message(Random random) {
    String text =
        random
            .ints(size(random) - 1, 0, 5)
            .mapToObj(List.of("a", "-", "é", "\r.", "😀")::get)
            .limit(10_000)
            .collect(Collectors.joining());
    return new Message(Kind.values()[random.nextInt(4)], text);
  }

  /** As often tiny as huge. */
  private static int size(Random random) {
    return 1 + random.nextInt(1 << random.nextInt(16));
  }
}

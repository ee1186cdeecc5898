package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static io.dueloop.sim.Fault.Kind.RESET;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A small server with a log on disk, searched as a user would search it. */
class StoreTest extends SimFixture {
  private enum Mistake {
    NONE,
    LOG_NOT_FORCED,
    DIRECTORY_NOT_FORCED
  }

  /** A set of keys. Each record has a mark at both ends, so a torn one is never taken for a key. */
  private static final class Store {
    private final Set<String> keys = new HashSet<>();
    private final FileChannel log;
    private final Mistake mistake;

    Store(Path dir, Mistake mistake) throws IOException {
      this.mistake = mistake;
      Path file = dir.resolve("log");
      log = FileChannel.open(file, CREATE, APPEND);
      if (mistake != Mistake.DIRECTORY_NOT_FORCED) {
        try (FileChannel names = FileChannel.open(dir, READ)) {
          names.force(true);
        }
      }
      Pattern.compile("<([0-9]+)>")
          .matcher(Files.readString(file))
          .results()
          .forEach(found -> keys.add(found.group(1)));
    }

    void serve(Connection peer) throws IOException {
      String request = peer.readLine();
      if (request == null || request.length() <= "PUT ".length()) {
        return;
      }
      String key = request.substring("PUT ".length());
      if (request.startsWith("PUT ")) {
        log.write(ByteBuffer.wrap(("<" + key + ">").getBytes(UTF_8)));
        if (mistake != Mistake.LOG_NOT_FORCED) {
          log.force(false);
        }
        keys.add(key);
        peer.write("OK\n");
      } else {
        peer.write(keys.contains(key) ? "YES\n" : "NO\n");
      }
    }
  }

  private static Simulation.Scenario everyAcknowledgedWriteIsKept(Mistake mistake) {
    return sim -> {
      sim.host("db", host -> Net.listen(ANYWHERE, new Store(host.disk(), mistake)::serve));
      sim.chaos(ofSeconds(5), PARTITION, RESET, POWER_LOSS);
      sim.client(
          "app",
          host -> {
            List<Integer> saved = new ArrayList<>();
            for (int key = 0; key < 20; key++) {
              if ("OK".equals(ask("PUT " + key))) {
                saved.add(key);
              }
              Async.sleep(ofMillis(250));
            }
            sim.sometimes("a write got no answer", saved.size() < 20);
            sim.awaitCalm();
            for (int key : saved) {
              assertEquals("YES", ask("HAS " + key));
            }
          });
    };
  }

  private static @Nullable String ask(String request) throws Exception {
    return Async.timeoutOrElse(
        ofSeconds(10),
        () -> {
          try (Connection db = Net.connect("db", PORT)) {
            return exchange(db, request);
          } catch (IOException down) {
            return null;
          }
        },
        () -> null);
  }

  @Test
  void aStoreThatForcesKeepsEveryAcknowledgedWrite() {
    Report report = explore(30, everyAcknowledgedWriteIsKept(Mistake.NONE));
    assertThat(report.sometimes().get("a write got no answer")).isPositive();
  }

  @ParameterizedTest
  @EnumSource(names = {"LOG_NOT_FORCED", "DIRECTORY_NOT_FORCED"})
  void aMissingForceIsFoundAndShrunkToOnePowerLoss(Mistake mistake) {
    SimulationFailure failure = failure(100, everyAcknowledgedWriteIsKept(mistake));
    assertThat(failure).hasMessageContaining("expected: <YES> but was: <NO>");
    assertThat(failure.faults()).singleElement().asString().startsWith("POWER_LOSS of db");
  }
}

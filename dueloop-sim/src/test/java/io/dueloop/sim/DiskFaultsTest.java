package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.CORRUPT;
import static io.dueloop.sim.Fault.Kind.DISK_ERROR;
import static io.dueloop.sim.Fault.Kind.DISK_FULL;
import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static io.dueloop.sim.Fault.Kind.WIPE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Disks that fail, fill up, rot and are wiped. */
class DiskFaultsTest extends SimFixture {
  private static final int OLD = 700;
  private static final int NEW = 2_000;

  private interface Use {
    void of(SimHost host, FileChannel log) throws Exception;
  }

  private static byte[] ones(int count) {
    byte[] bytes = new byte[count];
    Arrays.fill(bytes, (byte) 1);
    return bytes;
  }

  /**
   * Uses a log of {@link #OLD} forced bytes, under a fault that begins at a call of that use, or
   * before it for 0. Returns what a loss of power leaves of the log in each seed.
   */
  private List<byte[]> logsAfter(Fault.Kind kind, int call, Use use) {
    List<byte[]> logs = new ArrayList<>();
    explore(
        60,
        sim -> {
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    if (host.boots() == 1) {
                      FileChannel log = FileChannel.open(host.disk().resolve("log"), WRITE);
                      Async.sleep(ofSeconds(2));
                      use.of(host, log.position(OLD));
                    }
                  });
          Files.write(db.disk().resolve("log"), ones(OLD));
          long second = ofSeconds(1).toNanos();
          sim.inject(new Fault(new FaultSpec(kind, List.of("db"), second, 2 * second, call)));
          sim.inject(Fault.of(POWER_LOSS, db).at(ofSeconds(5)).lasting(ofSeconds(1)));
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                logs.add(Files.readAllBytes(db.disk().resolve("log")));
              });
        });
    return logs;
  }

  private static void failToForce(FileChannel log) throws IOException {
    log.write(ByteBuffer.wrap(ones(NEW)));
    assertThatThrownBy(() -> log.force(true)).hasMessage("Input/output error");
  }

  @Test
  void aRetriedForceSucceedsAndMostlyLosesTheNewBytesButNeverTheOld() {
    List<byte[]> logs =
        logsAfter(
            DISK_ERROR,
            2,
            (host, log) -> {
              failToForce(log);
              log.force(true);
            });
    assertThat(logs).allSatisfy(log -> assertThat(log).hasSize(OLD + NEW).startsWith(ones(OLD)));
    long intact = logs.stream().filter(log -> Arrays.equals(log, ones(OLD + NEW))).count();
    assertThat(intact).isBetween(1L, logs.size() / 3L);
  }

  @Test
  void readsMayShowWhatWasDroppedAndWritingItAgainSavesIt() {
    Set<Boolean> shown = new HashSet<>();
    List<byte[]> logs =
        logsAfter(
            DISK_ERROR,
            2,
            (host, log) -> {
              failToForce(log);
              Async.sleep(ofSeconds(2));
              shown.add(Files.readAllBytes(host.disk().resolve("log"))[OLD] == 1);
              log.write(ByteBuffer.wrap(ones(NEW)), OLD);
              log.force(true);
            });
    assertThat(shown).hasSize(2);
    assertThat(logs).allSatisfy(log -> assertThat(log).isEqualTo(ones(OLD + NEW)));
  }

  @Test
  void aHostThatExitsAtEachFailureKeepsAllThatItHasAcknowledged() {
    explore(
        150,
        sim -> {
          int[] acknowledged = {0};
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    Path path = host.disk().resolve("log");
                    try (FileChannel log = FileChannel.open(path, WRITE)) {
                      byte[] found = Files.readAllBytes(path);
                      int good = 0;
                      while (good < found.length && found[good] == 1) {
                        good++;
                      }
                      assertThat(good).isGreaterThanOrEqualTo(acknowledged[0]);
                      log.truncate(good).position(good);
                      while (true) {
                        good += log.write(ByteBuffer.wrap(ones(300)));
                        log.force(false);
                        acknowledged[0] = good;
                        Async.sleep(ofSeconds(1).dividedBy(4));
                      }
                    } catch (IOException failed) {
                      sim.sometimes("a call fails", true);
                      host.exit();
                    }
                  });
          Files.createFile(db.disk().resolve("log"));
          sim.mustReach("a call fails");
          sim.chaos(ofSeconds(10), DISK_ERROR, DISK_FULL, POWER_LOSS);
          sim.client("app", host -> sim.awaitCalm());
        });
  }

  @Test
  void anErrorThatIsAimedAtAWriteFailsThatWrite() {
    List<byte[]> logs =
        logsAfter(
            DISK_ERROR,
            1,
            (host, log) ->
                assertThatThrownBy(() -> log.write(ByteBuffer.wrap(ones(NEW))))
                    .hasMessage("Input/output error"));
    assertThat(logs).allSatisfy(log -> assertThat(log).hasSize(OLD));
  }

  @Test
  void someErrorsStrikeOpensToo() {
    Set<String> results = new HashSet<>();
    logsAfter(
        DISK_ERROR,
        0,
        (host, log) -> {
          try {
            results.add("read " + Files.readAllBytes(host.disk().resolve("log")).length);
          } catch (IOException failed) {
            results.add(String.valueOf(failed.getMessage()));
          }
        });
    assertThat(results).containsExactlyInAnyOrder("read 700", "/log: Input/output error");
  }

  @Test
  void aFullDiskCutsAWriteShortOrFailsItAndLetsAFileBeOverwrittenAndShrunk() {
    Set<Boolean> cut = new HashSet<>();
    logsAfter(
        DISK_FULL,
        1,
        (host, log) -> {
          ByteBuffer[] parts = {ByteBuffer.wrap(ones(NEW)), ByteBuffer.wrap(ones(NEW))};
          assertThatThrownBy(
                  () -> {
                    assertThat(log.write(parts)).isBetween(1L, 2L * NEW - 1);
                    log.write(parts);
                  })
              .hasMessage("No space left on device");
          assertThat(log.size()).isEqualTo(OLD + parts[0].position() + parts[1].position());
          cut.add(log.size() > OLD);
          assertThat(log.write(ByteBuffer.wrap(ones(OLD)), 0)).isEqualTo(OLD);
          log.truncate(1).force(true);
          Path other = host.disk().resolve("other");
          assertThatThrownBy(() -> Files.write(other, ones(NEW)))
              .hasMessageEndingWith("No space left on device");
          Files.deleteIfExists(other);
          Async.sleep(ofSeconds(2));
          Files.write(other, ones(NEW));
        });
    assertThat(cut).hasSize(2);
  }

  @Test
  void visitorsAreSpared() {
    explore(
        20,
        sim -> {
          SimHost db = sim.host("db", host -> {});
          sim.inject(Fault.of(DISK_ERROR, db));
          sim.inject(Fault.of(DISK_FULL, db));
          sim.client(
              "app",
              host -> {
                Path file = Files.write(db.disk().resolve("file"), ones(NEW));
                FileChannel.open(file, WRITE).force(true);
                assertThat(Files.readAllBytes(file)).isEqualTo(ones(NEW));
              });
        });
  }

  @Test
  void corruptionFlipsAFewBitsAnywhereAndOutlivesALossOfPower() {
    Set<Integer> quarters = new HashSet<>();
    for (byte[] log : logsAfter(CORRUPT, 0, (host, log) -> log.write(ByteBuffer.allocate(9)))) {
      int position = Arrays.mismatch(log, ones(OLD));
      assertThat(Integer.bitCount((log[position] ^ 1) & 0xff)).isBetween(1, 3);
      log[position] = 1;
      assertThat(log).startsWith(ones(OLD));
      quarters.add(4 * position / OLD);
    }
    assertThat(quarters).containsExactlyInAnyOrder(0, 1, 2, 3);
  }

  @Test
  void corruptionSparesWhatIsNotForcedAndAWipeLeavesNothing() {
    explore(
        20,
        sim -> {
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    assertThat(host.disk().resolve("dir")).doesNotExist();
                    Files.createDirectory(host.disk().resolve("dir"));
                    Files.write(host.disk().resolve("dir/file"), ones(NEW));
                  });
          Path held = db.disk().resolve("dir/file");
          sim.inject(Fault.of(CORRUPT, db).at(ofSeconds(1)));
          sim.inject(Fault.of(WIPE, db).at(ofSeconds(3)).lasting(ofSeconds(2)));
          sim.client(
              "app",
              host -> {
                Async.sleep(ofSeconds(2));
                assertThat(Files.readAllBytes(held)).isEqualTo(ones(NEW));
                Files.write(db.disk().resolve("durable"), ones(1));
                Async.sleep(ofSeconds(2));
                assertThat(db.disk()).isEmptyDirectory();
                Async.sleep(ofSeconds(2));
                assertThat(Files.readAllBytes(held)).isEqualTo(ones(NEW));
              });
        });
  }
}

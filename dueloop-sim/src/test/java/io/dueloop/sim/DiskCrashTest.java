package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.sim.internal.fault.FaultSpec;
import io.dueloop.task.Async;
import io.dueloop.task.Timeout;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a crash leaves of a host's files, and what a crashed process can still reach. */
@OnFastestKind
class DiskCrashTest extends SimFixture {
  private static final int SECTOR = 512;
  private static final String MISSING = "no file";

  private interface Change {
    void make(Path disk) throws Exception;
  }

  private interface Look {
    String at(Path disk) throws IOException;
  }

  DiskCrashTest(TaskThreads threads) {
    super(threads);
  }

  private static void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, Files.isDirectory(path) ? READ : WRITE)) {
      channel.force(true);
    }
  }

  private static String textOf(Path file) throws IOException {
    return Files.exists(file) ? Files.readString(file) : MISSING;
  }

  /** Every text that a seed leaves in the file "data", which held {@code before} durably. */
  private Set<String> outcomes(Fault.Kind crash, String before, Change change) {
    return outcomes(crash, before, change, disk -> textOf(disk.resolve("data")));
  }

  /** Every set of files that a seed leaves of a disk that held only "data". */
  private Set<String> namesAfterPowerLoss(Change change) {
    return outcomes(
        POWER_LOSS,
        "old",
        change,
        disk -> {
          try (Stream<Path> all = Files.walk(disk)) {
            return all.filter(Files::isRegularFile)
                .map(Path::toString)
                .sorted()
                .collect(joining(" "));
          }
        });
  }

  private Set<String> outcomes(Fault.Kind crash, String before, Change change, Look look) {
    Set<String> outcomes = new TreeSet<>();
    explore(
        300,
        sim -> {
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    if (sim.now().toSeconds() == 0) {
                      change.make(host.disk());
                    }
                  });
          Files.writeString(db.disk().resolve("data"), before);
          sim.inject(fault(crash, db, 1, 1));
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                outcomes.add(look.at(db.disk()));
              });
        });
    return outcomes;
  }

  private static Change replace(boolean forceFile, boolean forceDirectory) {
    return disk -> {
      Path draft = Files.writeString(disk.resolve("draft"), "new");
      if (forceFile) {
        force(draft);
      }
      Files.move(draft, disk.resolve("data"), ATOMIC_MOVE);
      if (forceDirectory) {
        force(disk);
      }
    };
  }

  @Test
  void aReplacedFileSurvivesAPowerLossOnlyIfItAndItsDirectoryWereForced() {
    assertThat(outcomes(POWER_LOSS, "old", replace(true, true))).containsExactly("new");
    assertThat(outcomes(POWER_LOSS, "old", replace(true, false))).containsExactly("new", "old");
    assertThat(outcomes(POWER_LOSS, "old", replace(false, true)))
        .contains("", "new")
        .doesNotContain("old");
    assertThat(outcomes(POWER_LOSS, "old", replace(false, false))).contains("", "new", "old");
  }

  @Test
  void aKillKeepsWhatWasNotForced() {
    assertThat(outcomes(KILL, "old", replace(false, false))).containsExactly("new");
  }

  @Test
  void aFileThatIsOpenedWithSyncNeedsNoForce() {
    Change write = disk -> Files.writeString(disk.resolve("data"), "new", WRITE, SYNC);
    assertThat(outcomes(POWER_LOSS, "old", write)).containsExactly("new");
  }

  @Test
  void aPowerLossKeepsAnySubsetOfTheUnforcedSectorsAndEachOneWhole() {
    String a = "a".repeat(SECTOR);
    String b = "b".repeat(SECTOR);
    Change overwrite = disk -> Files.writeString(disk.resolve("data"), b + b, WRITE);
    assertThat(outcomes(POWER_LOSS, a + a + a, overwrite))
        .containsExactly(a + a + a, a + b + a, b + a + a, b + b + a);
  }

  @Test
  void anUnforcedAppendMayBeCutOrHaveHolesButNeverHarmsWhatWasForced() {
    Change append =
        disk -> Files.writeString(disk.resolve("data"), "b".repeat(2 * SECTOR - 3), APPEND);
    assertThat(outcomes(POWER_LOSS, "old", append))
        .allMatch(text -> text.matches("old[b\0]*"))
        .anyMatch(text -> text.contains("\0b"))
        .extracting(String::length)
        .contains(3, SECTOR, 2 * SECTOR);
  }

  @Test
  void unforcedChangesToOneNameSurviveInTheirOrder() {
    Change swap =
        disk -> {
          force(Files.writeString(disk.resolve("draft"), "new"));
          Files.delete(disk.resolve("data"));
          Files.move(disk.resolve("draft"), disk.resolve("data"));
        };
    assertThat(outcomes(POWER_LOSS, "old", swap)).containsExactly("new", MISSING, "old");
  }

  @Test
  void changesToDifferentNamesSurviveInAnyOrder() {
    Change change =
        disk -> {
          Files.move(disk.resolve("data"), disk.resolve("moved"));
          force(Files.createFile(disk.resolve("done")));
        };
    assertThat(namesAfterPowerLoss(change))
        .containsExactly("/data", "/data /done", "/done /moved", "/moved");
  }

  private static Change moveDown(String... forced) {
    return disk -> {
      Path inner = Files.createDirectory(disk.resolve("d"));
      force(disk);
      Files.move(disk.resolve("data"), inner.resolve("data"));
      for (String directory : forced) {
        force(disk.resolve(directory));
      }
    };
  }

  @Test
  void aMovedFileMayKeepBothNamesUntilItsOldDirectoryIsForced() {
    assertThat(namesAfterPowerLoss(moveDown())).containsExactly("/d/data", "/data");
    assertThat(namesAfterPowerLoss(moveDown("d"))).containsExactly("/d/data", "/d/data /data");
    assertThat(namesAfterPowerLoss(moveDown("d", "."))).containsExactly("/d/data");
  }

  @Test
  void movesThroughUnforcedDirectoriesNeverLoseTheFile() {
    Change change =
        disk -> {
          Path first = Files.createDirectories(disk.resolve("a/b")).resolve("data");
          Files.move(disk.resolve("data"), first);
          Files.move(first, Files.createDirectory(disk.resolve("c")).resolve("data"));
          Files.delete(first.getParent());
        };
    assertThat(namesAfterPowerLoss(change)).containsExactly("/a/b/data", "/c/data", "/data");
  }

  @Test
  void anyVersionOfASectorMaySurvive() {
    Change rewrite =
        disk -> {
          for (String text : List.of("two", "six", "ten")) {
            Files.writeString(disk.resolve("data"), text, WRITE);
          }
        };
    assertThat(outcomes(POWER_LOSS, "one", rewrite)).containsExactly("one", "six", "ten", "two");
  }

  @Test
  void aWriteWithDsyncMakesOnlyItselfDurable() {
    Change change =
        disk -> {
          Files.writeString(disk.resolve("data"), "b".repeat(SECTOR + 1), WRITE);
          Files.writeString(disk.resolve("data"), "c", WRITE, DSYNC);
        };
    assertThat(outcomes(POWER_LOSS, "a".repeat(SECTOR + 1), change))
        .map(text -> text.charAt(0) + text.substring(SECTOR))
        .containsExactly("ca", "cb");
  }

  @Test
  void aKillCutsAWriteShortAtTheEndOfAPage() {
    Set<Long> sizes = new TreeSet<>();
    explore(
        20,
        sim -> {
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    try (FileChannel log =
                        FileChannel.open(host.disk().resolve("log"), CREATE, APPEND)) {
                      log.write(ByteBuffer.allocate(20_000));
                    }
                  });
          sim.inject(killAtDiskCall(3, Long.MAX_VALUE));
          sim.client("app", host -> sizes.add(Files.size(db.disk().resolve("log"))));
        });
    assertThat(sizes).hasSizeGreaterThan(1).isSubsetOf(4096L, 8192L, 12_288L, 16_384L);
  }

  private static Fault killAtDiskCall(int number, long nanos) {
    return new Fault(new FaultSpec(KILL, List.of("db"), 0, nanos, number));
  }

  @Test
  void noFinallyRunsAfterACrashAtADiskCallAndNoOtherTaskEither() {
    List<Consumer<Runnable>> places =
        List.of(
            Runnable::run,
            save -> EventLoop.current().execute(save),
            save -> Async.toThread(save::run));
    // Before Java 24, a stream's monitor pins a virtual thread, which then cannot stand still.
    boolean pins = Runtime.version().feature() < 24 && threads != TaskThreads.PLATFORM;
    for (Consumer<Runnable> place : places.subList(pins ? 1 : 0, places.size())) {
      explore(
          3,
          sim -> {
            List<String> ran = new ArrayList<>();
            AtomicInteger boots = new AtomicInteger();
            SimHost db =
                sim.host(
                    "db",
                    host -> {
                      if (boots.incrementAndGet() <= 2) {
                        Async.spawn(() -> place.accept(() -> save(host, ran)));
                        Async.spawn(() -> place.accept(() -> ran.add("the next")));
                      }
                    });
            Files.createFile(db.disk().resolve("data")); // So the crash is at the stream's write.
            sim.inject(killAtDiskCall(1, ofSeconds(1).toNanos()));
            sim.inject(killAtDiskCall(1, ofSeconds(2).toNanos()));
            sim.always("nothing runs after the crash", ran::isEmpty);
            sim.client(
                "app",
                host -> {
                  sim.awaitCalm();
                  assertThat(boots).hasValue(3);
                });
          });
    }
  }

  private static void save(SimHost host, List<String> ran) {
    try {
      Files.writeString(host.disk().resolve("data"), "text");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      ran.add("finally");
    }
  }

  @Test
  void aCrashAtADiskCallLeavesNoMonitorHeld() {
    explore(
        1,
        sim -> {
          List<String> saves = new ArrayList<>();
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    synchronized (saves) {
                      save(host, saves);
                    }
                  });
          sim.inject(killAtDiskCall(1, ofSeconds(1).toNanos()));
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                assertThat(db.disk().resolve("data")).exists();
              });
        });
  }

  @Test
  void theFinallyOfAKilledHostNeverReachesItsDisk() {
    List<String> cleanUps = new ArrayList<>();
    explore(
        1,
        sim -> {
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    Path file = Files.writeString(host.disk().resolve("data"), "running");
                    try {
                      Async.sleep(Timeout.NEVER);
                    } finally {
                      try {
                        Files.writeString(file, "last words");
                        cleanUps.add("written");
                      } catch (Error dead) {
                        cleanUps.add(dead.getMessage());
                      }
                    }
                  });
          sim.inject(Fault.of(KILL, db).at(ofSeconds(1)));
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 2);
                assertThat(db.disk().resolve("data")).hasContent("running");
              });
        });
    assertThat(cleanUps).isNotEmpty().allMatch(text -> text.contains("process has ended"));
  }

  @Test
  void afterACrashAtADiskCallTheRestOfTheStepReachesNeitherDiskNorNetwork() {
    explore(
        3,
        sim -> {
          List<Throwable> thrown = new ArrayList<>();
          SimHost server =
              sim.host(
                  "echo",
                  host ->
                      Net.listen(
                          ANYWHERE,
                          peer -> {
                            for (String name : List.of("first", "second", "third")) {
                              try {
                                Files.createFile(host.disk().resolve(name));
                              } catch (Error crash) {
                                thrown.add(crash);
                              }
                            }
                            peer.write("saved\n");
                            peer.flush();
                          }));
          sim.inject(new Fault(new FaultSpec(KILL, List.of("echo"), 0, ofSeconds(1).toNanos(), 2)));
          sim.client(
              "app",
              host -> {
                try (Connection peer = connect()) {
                  assertThat(peer.readLine()).isNull();
                }
                assertThat(thrown).isEmpty();
                Path disk = server.disk();
                try (Stream<Path> files = Files.list(disk)) {
                  assertThat(files).containsExactly(disk.resolve("first"));
                }
              });
        });
  }

  @Test
  void chaosFindsAnUpdateThatIsTornBetweenTwoCallsOfOneStep() {
    SimulationFailure failure =
        failure(
            100,
            sim -> {
              SimHost db =
                  sim.host(
                      "db",
                      host -> {
                        Path file = host.disk().resolve("data");
                        assertThat(file).hasContent("state");
                        Async.every(ofMillis(100), () -> Files.writeString(file, "state"));
                      });
              Files.writeString(db.disk().resolve("data"), "state");
              sim.chaos(ofSeconds(3), KILL);
              sim.client(
                  "app",
                  host -> {
                    sim.awaitCalm();
                    Async.sleep(ofMillis(1));
                  });
            });
    assertThat(failure.faults()).singleElement().asString().endsWith("at a disk call");
  }

  @Test
  void pathsChannelsAndLocksDieWithTheirBoot() {
    explore(
        1,
        sim -> {
          List<Path> paths = new ArrayList<>();
          List<FileChannel> channels = new ArrayList<>();
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    Path file = host.disk().resolve("lock");
                    FileChannel channel = FileChannel.open(file, CREATE, WRITE);
                    assertThat(channel.tryLock().isValid()).isTrue();
                    paths.add(file);
                    channels.add(channel);
                  });
          sim.inject(fault(KILL, db, 1, 1));
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 3);
                assertThatThrownBy(() -> Files.size(paths.get(0)))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("Call host.disk() again");
                assertThatThrownBy(channels.get(0)::size)
                    .isInstanceOf(ClosedChannelException.class);
                assertThat(Files.size(paths.get(1))).isZero();
              });
        });
  }

  @Test
  void blockingWorkIsItsHostsOwnSoItsUnforcedWritesMayBeLost() {
    Change write =
        disk -> Async.toThread(() -> Files.writeString(disk.resolve("data"), "new", WRITE));
    assertThat(outcomes(POWER_LOSS, "old", write)).containsExactly("new", "old");
  }

  @Test
  void aCarefulReplacementInBlockingWorkSurvivesACrashAtEachOfItsCalls() {
    Set<String> outcomes = new TreeSet<>();
    for (int i = 1; i <= 5; i++) {
      Fault crash =
          new Fault(new FaultSpec(POWER_LOSS, List.of("db"), 0, ofSeconds(1).toNanos(), i));
      explore(
          20,
          sim -> {
            List<String> finished = new ArrayList<>();
            SimHost db =
                sim.host(
                    "db",
                    host -> {
                      if (sim.now().toSeconds() == 0) {
                        Async.toThread(
                            () -> {
                              replace(true, true).make(host.disk());
                              return finished.add("replaced");
                            });
                      }
                    });
            Files.writeString(db.disk().resolve("data"), "old");
            sim.inject(crash);
            sim.client(
                "app",
                host -> {
                  sim.awaitCalm();
                  assertThat(finished).isEmpty();
                  outcomes.add(textOf(db.disk().resolve("data")));
                });
          });
    }
    assertThat(outcomes).containsExactly("new", "old");
  }

  @Test
  void sendFileSendsARegionThatIsLargerThanTheBuffers() {
    byte[] bytes = noise(1_000_000);
    explore(
        3,
        sim -> {
          SimHost server =
              sim.host(
                  "echo",
                  host ->
                      Net.listen(
                          ANYWHERE,
                          peer -> {
                            try (FileChannel file = FileChannel.open(host.disk().resolve("big"))) {
                              peer.sendFile(file, 7, bytes.length - 10);
                            }
                          }));
          Files.write(server.disk().resolve("big"), bytes);
          sim.inject(Fault.of(Fault.Kind.PARTITION, server).at(ofMillis(10)).lasting(ofSeconds(1)));
          sim.client(
              "app",
              host -> {
                try (Connection peer = connect()) {
                  assertThat(peer.readExactly(bytes.length - 10))
                      .isEqualTo(Arrays.copyOfRange(bytes, 7, bytes.length - 3));
                  assertThat(peer.readLine()).isNull();
                }
              });
        });
  }

  /** The JVM crashes if a thread that holds a monitor carries a virtual thread. */
  @Test
  void noTaskIsCarriedOnTopOfACrashedCallbackThatHoldsItsStreamsMonitor() {
    explore(
        1,
        sim -> {
          SimHost db =
              sim.host(
                  "db", host -> EventLoop.current().execute(() -> save(host, new ArrayList<>())));
          Files.createFile(db.disk().resolve("data"));
          sim.inject(killAtDiskCall(1, ofSeconds(10).toNanos()));
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 1);
                assertThat(db.isUp()).isFalse();
                assertThat(Thread.currentThread().toString()).doesNotContain("@dueloop-simulation");
              });
        });
  }
}

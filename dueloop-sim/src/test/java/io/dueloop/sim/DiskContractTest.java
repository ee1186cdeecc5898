package io.dueloop.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The simulated disk behaves as a real directory does, or refuses. */
@EnabledOnOs({OS.LINUX, OS.MAC})
class DiskContractTest extends SimFixture {
  private interface Body {
    void run(Path dir) throws Exception;
  }

  @TempDir Path real;

  private void onBoth(Body body) throws Exception {
    body.run(real);
    explore(1, sim -> sim.client("app", host -> body.run(host.disk())));
  }

  private static ByteBuffer bytes(String text) {
    return ByteBuffer.wrap(text.getBytes(UTF_8));
  }

  @Test
  void streamsAndReadersSeeWhatWasWritten() throws Exception {
    onBoth(
        dir -> {
          Path file = dir.resolve("lines");
          try (BufferedWriter writer = Files.newBufferedWriter(file)) {
            writer.write("één\n");
          }
          Files.writeString(file, "two\n", APPEND);
          assertThat(Files.readAllLines(file)).containsExactly("één", "two");
          try (OutputStream out = Files.newOutputStream(file)) {
            out.write(noise(300_000));
          }
          try (InputStream in = Files.newInputStream(file)) {
            ByteArrayOutputStream copy = new ByteArrayOutputStream();
            in.transferTo(copy);
            assertThat(copy.toByteArray()).isEqualTo(noise(300_000));
          }
        });
  }

  @Test
  void aChannelSeeksGathersScattersAndTruncates() throws Exception {
    onBoth(
        dir -> {
          try (FileChannel file = FileChannel.open(dir.resolve("f"), CREATE_NEW, READ, WRITE)) {
            assertThat(file.write(new ByteBuffer[] {bytes("ab"), bytes("cd")})).isEqualTo(4);
            file.write(bytes("z"), 6);
            assertThat(file.position()).isEqualTo(4);
            ByteBuffer[] parts = {ByteBuffer.allocate(3), ByteBuffer.allocate(9)};
            assertThat(file.position(0).read(parts)).isEqualTo(7);
            assertThat(parts[1].flip()).isEqualTo(bytes("d\0\0z"));
            assertThat(file.read(parts[0].clear())).isEqualTo(-1);
            assertThat(file.truncate(2).truncate(50).position()).isEqualTo(2);
            file.write(bytes("!"), 3);
          }
          assertThat(Files.readString(dir.resolve("f"))).isEqualTo("ab\0!");
        });
  }

  @Test
  void bytesAreTransferredBetweenChannels() throws Exception {
    onBoth(
        dir -> {
          try (FileChannel from = FileChannel.open(Files.write(dir.resolve("a"), noise(200_000)));
              FileChannel to = FileChannel.open(dir.resolve("b"), CREATE, WRITE)) {
            assertThat(from.transferTo(0, 70_000, to)).isEqualTo(70_000);
            assertThat(to.transferFrom(from.position(70_000), 70_000, 999_999)).isEqualTo(130_000);
            assertThat(from.transferTo(200_001, 1, to)).isZero();
          }
          assertThat(Files.readAllBytes(dir.resolve("b"))).isEqualTo(noise(200_000));
        });
  }

  @Test
  void anOpenFileOutlivesItsName() throws Exception {
    onBoth(
        dir -> {
          Path file = Files.writeString(dir.resolve("f"), "old");
          try (InputStream old = Files.newInputStream(file);
              FileChannel names = FileChannel.open(dir, READ)) {
            Files.move(Files.writeString(dir.resolve("new"), "new"), file, ATOMIC_MOVE);
            names.force(true);
            assertThat(old.readAllBytes()).asString().isEqualTo("old");
          }
          assertThat(Files.readString(file)).isEqualTo("new");
          FileChannel.open(file, DELETE_ON_CLOSE).close();
          assertThat(Files.exists(file)).isFalse();
        });
  }

  @Test
  void directoriesNestAndAreWalkedAndGlobbed() throws Exception {
    onBoth(
        dir -> {
          Path deep = Files.createDirectories(dir.resolve("a/b/c"));
          Files.copy(
              Files.createFile(deep.resolve("1.log")), deep.resolve("../2.txt"), REPLACE_EXISTING);
          Files.move(dir.resolve("a/b"), dir.resolve("d"));
          try (Stream<Path> all = Files.walk(dir);
              DirectoryStream<Path> texts =
                  Files.newDirectoryStream(dir.resolve("d"), "*.{txt,md}")) {
            assertThat(all.map(path -> dir.relativize(path).toString()))
                .containsExactlyInAnyOrder("", "a", "d", "d/2.txt", "d/c", "d/c/1.log");
            assertThat(texts).containsExactly(dir.resolve("d/2.txt"));
          }
        });
  }

  @Test
  void aLockExcludesOthersUntilItsChannelCloses() throws Exception {
    onBoth(
        dir -> {
          try (FileChannel second = FileChannel.open(dir.resolve("lock"), CREATE, WRITE)) {
            FileLock lock;
            try (FileChannel first = FileChannel.open(dir.resolve("lock"), WRITE)) {
              lock = first.lock(0, 10, false);
              assertThatThrownBy(second::tryLock).isInstanceOf(OverlappingFileLockException.class);
              second.lock(10, 10, false).release();
            }
            assertThat(lock.isValid()).isFalse();
            assertThat(second.tryLock().isValid()).isTrue();
          }
        });
  }

  @Test
  void temporaryFilesHaveTheirAffixesAndBasicAttributes() throws Exception {
    onBoth(
        dir -> {
          Path file = Files.createTempFile(Files.createTempDirectory(dir, "d"), "snap-", ".tmp");
          assertThat(file.getFileName().toString()).matches("snap-[0-9]+\\.tmp");
          Files.setLastModifiedTime(Files.writeString(file, "abc"), FileTime.fromMillis(5000));
          assertThat(Files.readAttributes(file, "size,lastModifiedTime"))
              .containsEntry("size", 3L)
              .containsEntry("lastModifiedTime", FileTime.fromMillis(5000));
          assertThat(
                  List.of(
                      Files.isRegularFile(file), Files.isDirectory(file), Files.isWritable(file)))
              .containsExactly(true, false, true);
        });
  }

  @Test
  void mistakesThrowTheJdksExceptions() throws Exception {
    onBoth(
        dir -> {
          Path file = Files.createFile(Files.createDirectory(dir.resolve("d")).resolve("f"));
          assertThatThrownBy(() -> Files.size(dir.resolve("x")))
              .isInstanceOf(NoSuchFileException.class);
          assertThatThrownBy(() -> Files.createFile(file))
              .isInstanceOf(FileAlreadyExistsException.class);
          assertThatThrownBy(() -> Files.delete(dir.resolve("d")))
              .isInstanceOf(DirectoryNotEmptyException.class);
          assertThatThrownBy(() -> Files.readString(dir)).isInstanceOf(IOException.class);
          FileChannel reader = FileChannel.open(file);
          try (reader;
              FileChannel writer = FileChannel.open(file, WRITE)) {
            assertThatThrownBy(() -> reader.write(bytes("a")))
                .isInstanceOf(NonWritableChannelException.class);
            assertThatThrownBy(() -> writer.read(bytes("a")))
                .isInstanceOf(NonReadableChannelException.class);
          }
          assertThatThrownBy(reader::size).isInstanceOf(ClosedChannelException.class);
        });
  }

  @Test
  void whatIsNotSimulatedIsRefusedByName() {
    explore(
        1,
        sim ->
            sim.client(
                "app",
                host -> {
                  Path file = Files.createFile(host.disk().resolve("f"));
                  Path other = file.resolveSibling("g");
                  assertRefused("toFile", file::toFile);
                  assertRefused("createLink", () -> Files.createLink(other, file));
                  assertRefused("createSymbolicLink", () -> Files.createSymbolicLink(other, file));
                  assertRefused("WatchService", file.getFileSystem()::newWatchService);
                  assertRefused("getFileStore", () -> Files.getFileStore(file));
                  assertRefused("Posix", () -> Files.getPosixFilePermissions(file));
                  assertRefused(
                      "AsynchronousFileChannel", () -> AsynchronousFileChannel.open(file));
                  try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
                    assertRefused("map", () -> channel.map(FileChannel.MapMode.READ_ONLY, 0, 0));
                    assertThatThrownBy(() -> channel.write(bytes("a"), 256 << 20))
                        .isInstanceOf(IOException.class)
                        .hasMessageContaining("at most 256 MiB");
                  }
                }));
  }

  private static void assertRefused(String name, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContainingAll(name, "is not simulated");
  }
}

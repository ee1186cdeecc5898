package io.dueloop.sim;

import static io.dueloop.sim.SimFixture.noise;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Seeded calls of {@code Files} and {@code FileChannel}, on any file system. */
final class FileScript {
  private static final int CALLS = 150;
  private static final List<String> NAMES = List.of("a", "b", "c", "a/a", "a/b", "b/a", "a/a/a");
  private static final List<String> ODD_NAMES =
      List.of(
          "a/.",
          "a/a/..",
          "a/../b",
          "./c",
          ".h",
          "n".repeat(255),
          "n".repeat(256),
          "a/" + "n".repeat(256),
          "./".repeat(2048) + "a");

  private enum Call {
    WRITE_ALL,
    READ_ALL,
    READ_LINES,
    INPUT_STREAM,
    OUTPUT_STREAM,
    CREATE_FILE,
    MAKE_DIRECTORY,
    MAKE_DIRECTORIES,
    DELETE,
    DELETE_IF_EXISTS,
    COPY,
    COPY_FROM_STREAM,
    MOVE,
    LIST,
    ASK,
    FILE_SIZE,
    SAME_FILE,
    MISMATCH,
    REAL_PATH,
    READ_LINK,
    TIMES,
    ATTRIBUTES,
    OPEN,
    OPEN_FOR_ALL,
    CLOSE,
    READ_NEXT,
    READ_AT,
    SCATTER,
    WRITE_NEXT,
    WRITE_AT,
    GATHER,
    SEEK,
    POSITION,
    SIZE,
    TRUNCATE,
    FORCE,
    TRANSFER_TO,
    TRANSFER_FROM,
    TRANSFER_TO_STREAM,
    TRANSFER_FROM_STREAM,
    LOCK,
    TRY_LOCK,
    RELEASE
  }

  private final Random random;
  private final Path dir;
  private final List<FileChannel> channels = new ArrayList<>();
  private final List<FileChannel> ofDirectories = new ArrayList<>();
  private final List<FileLock> locks = new ArrayList<>();
  private final List<Object> arguments = new ArrayList<>();

  private FileScript(int seed, Path dir) {
    this.random = new Random(seed);
    this.dir = dir;
  }

  /** Returns each call with its result, and the files after it. */
  static List<String> play(int seed, Path parent) throws IOException {
    FileScript script = new FileScript(seed, Files.createDirectory(parent.resolve("seed" + seed)));
    script.channels.add(FileChannel.open(script.dir.resolve("c"), CREATE, READ, WRITE));
    List<String> log = new ArrayList<>();
    for (int i = 0; i < CALLS; i++) {
      log.add(script.step());
    }
    for (FileChannel channel : script.channels) {
      channel.close();
    }
    return log;
  }

  private String step() throws IOException {
    arguments.clear();
    Call call = pick(List.of(Call.values()));
    if (random.nextInt(25) == 0) {
      arguments.add("interrupted");
      Thread.currentThread().interrupt();
    }
    Object result;
    try {
      result = make(call);
    } catch (IOException | RuntimeException e) {
      result = e.getClass().getSimpleName();
    } finally {
      Thread.interrupted();
    }
    List<Boolean> open = channels.stream().map(FileChannel::isOpen).toList();
    return (call + " " + arguments + " gives " + result + ", open: " + open + "; " + contents())
        .replace("n".repeat(250), "n*")
        .replace("./".repeat(2048), "./*");
  }

  private Object make(Call call) throws IOException {
    return switch (call) {
      case WRITE_ALL -> relative(Files.write(path(), noise(count()), openOptions()));
      case READ_ALL -> Arrays.hashCode(Files.readAllBytes(path()));
      case READ_LINES -> Files.readAllLines(path(), ISO_8859_1).hashCode();
      case INPUT_STREAM -> {
        try (InputStream in = Files.newInputStream(file(), openOptions())) {
          yield List.of(in.skip(count()), in.available(), Arrays.hashCode(in.readAllBytes()));
        }
      }
      case OUTPUT_STREAM -> {
        try (OutputStream out = Files.newOutputStream(path(), openOptions())) {
          out.write(noise(count()));
          yield "done";
        }
      }
      case CREATE_FILE -> relative(Files.createFile(path()));
      case MAKE_DIRECTORY -> relative(Files.createDirectory(path()));
      case MAKE_DIRECTORIES -> relative(Files.createDirectories(path()));
      case DELETE -> {
        Files.delete(path());
        yield "done";
      }
      case DELETE_IF_EXISTS -> Files.deleteIfExists(path());
      case COPY -> relative(Files.copy(path(), path(), copyOptions()));
      case COPY_FROM_STREAM ->
          Files.copy(new ByteArrayInputStream(noise(count())), path(), copyOptions());
      case MOVE -> relative(Files.move(path(), path(), copyOptions()));
      case LIST -> {
        try (Stream<Path> listed = Files.list(path())) {
          yield listed.map(this::relative).sorted().toList();
        }
      }
      case ASK -> {
        Path path = path();
        yield List.of(
            Files.exists(path),
            Files.notExists(path),
            Files.isDirectory(path),
            Files.isRegularFile(path),
            Files.isReadable(path),
            Files.isWritable(path),
            Files.isExecutable(path),
            Files.isSymbolicLink(path),
            Files.isHidden(path));
      }
      case FILE_SIZE -> Files.size(file());
      case SAME_FILE -> Files.isSameFile(path(), path());
      case MISMATCH -> Files.mismatch(path(), path());
      case REAL_PATH -> dir.toRealPath().relativize(path().toRealPath());
      case READ_LINK -> Files.readSymbolicLink(path());
      case TIMES -> {
        Path path = path();
        String time = noted(pick(List.of("lastModifiedTime", "lastAccessTime", "size")));
        Files.setAttribute(path, time, FileTime.from(Instant.ofEpochSecond(count(), 123_456_000)));
        yield Files.getAttribute(path, time);
      }
      case ATTRIBUTES ->
          new TreeSet<>(
              Files.readAttributes(
                      path(),
                      noted(pick(List.of("*", "basic:size,isOther", "colour", "", "none:size"))))
                  .keySet());
      case OPEN -> open(path(), openOptions());
      case OPEN_FOR_ALL -> open(path(), CREATE, READ, WRITE);
      default -> make(call, channel());
    };
  }

  private Object make(Call call, FileChannel channel) throws IOException {
    if (ofDirectories.contains(channel)
        && !List.of(Call.FORCE, Call.READ_NEXT, Call.WRITE_NEXT, Call.TRY_LOCK).contains(call)) {
      return "skipped"; // A directory's size and positions differ between file systems.
    }
    return switch (call) {
      case CLOSE -> {
        channel.close();
        yield channel.isOpen();
      }
      case READ_NEXT -> {
        ByteBuffer into = buffer();
        yield channel.read(into) + " " + into.flip().hashCode();
      }
      case READ_AT -> {
        ByteBuffer into = buffer();
        yield channel.read(into, positionOrHuge()) + " " + into.flip().hashCode();
      }
      case SCATTER -> {
        ByteBuffer[] into = {buffer(), buffer()};
        yield channel.read(into, 0, noted(random.nextInt(4))) + " " + into[1].flip().hashCode();
      }
      case WRITE_NEXT -> channel.write(buffer());
      case WRITE_AT -> channel.write(buffer(), positionOrHuge());
      case GATHER -> {
        ByteBuffer[] from = {buffer(), buffer()};
        yield channel.write(from, 0, noted(random.nextInt(4))) + " " + from[1].position();
      }
      case SEEK -> channel.position(position()).position();
      case POSITION -> channel.position();
      case SIZE -> channel.size();
      case TRUNCATE -> channel.truncate(positionOrHuge()).position();
      case FORCE -> {
        channel.force(random.nextBoolean());
        yield "done";
      }
      case TRANSFER_TO, TRANSFER_FROM -> {
        // On one file the ranges may overlap, and the result is then the kernel's choice.
        Path other = Files.write(dir.resolve("other"), noise(count()));
        try (FileChannel peer = FileChannel.open(other, noted(pick(List.of(READ, WRITE))))) {
          yield (call == Call.TRANSFER_TO
                  ? channel.transferTo(position(), position(), peer)
                  : channel.transferFrom(peer, position(), position()))
              + " "
              + peer.position();
        }
      }
      case TRANSFER_TO_STREAM ->
          channel.transferTo(
              position(), position(), Channels.newChannel(new ByteArrayOutputStream()));
      case TRANSFER_FROM_STREAM ->
          channel.transferFrom(
              Channels.newChannel(new ByteArrayInputStream(noise(count()))),
              position(),
              position());
      case LOCK -> held(channel.lock(position(), positionOrHuge(), noted(random.nextBoolean())));
      case TRY_LOCK ->
          held(channel.tryLock(position(), positionOrHuge(), noted(random.nextBoolean())));
      case RELEASE -> {
        if (!locks.isEmpty()) {
          pick(locks).release();
        }
        yield locks.stream().map(FileLock::isValid).toList();
      }
      default -> throw new AssertionError(call);
    };
  }

  private long held(FileLock lock) {
    locks.add(lock);
    return lock.size();
  }

  private int open(Path path, OpenOption... options) throws IOException {
    boolean isDirectory = Files.isDirectory(path);
    FileChannel channel = FileChannel.open(path, options);
    channels.add(channel);
    if (isDirectory) {
      ofDirectories.add(channel);
    }
    return channels.size() - 1;
  }

  private FileChannel channel() {
    return channels.get(noted(channels.size() - 1 - random.nextInt(Math.min(3, channels.size()))));
  }

  private Path path() {
    return dir.resolve(noted(pick(random.nextInt(8) == 0 ? ODD_NAMES : NAMES)));
  }

  /** Anything but a directory. */
  private Path file() {
    Path path = path();
    return Files.isDirectory(path) ? path.resolve("missing") : path;
  }

  private OpenOption[] openOptions() {
    return some(List.of(StandardOpenOption.values()), 5).toArray(OpenOption[]::new);
  }

  private CopyOption[] copyOptions() {
    List<CopyOption> options =
        List.of(REPLACE_EXISTING, REPLACE_EXISTING, ATOMIC_MOVE, COPY_ATTRIBUTES, NOFOLLOW_LINKS);
    return some(options, 4).toArray(CopyOption[]::new);
  }

  private ByteBuffer buffer() {
    ByteBuffer buffer = ByteBuffer.wrap(noise(count()));
    return noted(random.nextInt(10) == 0 ? "read-only" : "").isEmpty()
        ? buffer
        : buffer.asReadOnlyBuffer();
  }

  private int count() {
    return noted(random.nextInt(8) == 0 ? 0 : random.nextInt(random.nextBoolean() ? 100 : 10_000));
  }

  private long position() {
    return random.nextInt(12) == 0 ? noted(-1) : count();
  }

  private long positionOrHuge() {
    return random.nextInt(12) == 0 ? noted(Long.MAX_VALUE) : position();
  }

  private <T> List<T> some(List<T> choices, int oneIn) {
    return noted(choices.stream().filter(choice -> random.nextInt(oneIn) == 0).toList());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private <T> T noted(T argument) {
    arguments.add(argument);
    return argument;
  }

  private String relative(Path path) {
    return dir.relativize(path).toString();
  }

  private List<String> contents() throws IOException {
    List<String> contents = new ArrayList<>();
    try (Stream<Path> all = Files.walk(dir)) {
      for (Path path : all.skip(1).toList()) {
        contents.add(
            relative(path)
                + (Files.isDirectory(path)
                    ? "/"
                    : "=" + Arrays.hashCode(Files.readAllBytes(path))));
      }
    }
    return contents.stream().sorted().toList();
  }
}

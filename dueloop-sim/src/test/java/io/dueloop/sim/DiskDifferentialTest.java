package io.dueloop.sim;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Random calls, made in a real directory and on a simulated disk. */
@EnabledOnOs(OS.LINUX)
class DiskDifferentialTest extends SimFixture {
  private static final List<String> NAMES = List.of("a", "b", "c", "a/a", "a/b", "b/a", "a/a/a");

  private enum Call {
    WRITE_AT,
    WRITE_ALL,
    APPEND_TO,
    TRUNCATE,
    MAKE_DIRECTORY,
    DELETE,
    COPY,
    MOVE,
    MOVE_ATOMICALLY
  }

  @Test
  void theSameCallsFailAndTheRestLeaveTheSameFiles(@TempDir Path real) throws IOException {
    for (int i = 0; i < 30; i++) {
      int seed = i;
      List<String> expected = play(seed, Files.createDirectory(real.resolve("seed" + seed)));
      explore(
          1,
          sim ->
              sim.client(
                  "app",
                  host ->
                      assertThat(play(seed, host.disk())).as("seed %d", seed).isEqualTo(expected)));
    }
  }

  /** Returns each call, whether it failed, and the files after it. */
  private static List<String> play(int seed, Path dir) throws IOException {
    Random random = new Random(seed);
    List<String> log = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      Call call = Call.values()[random.nextInt(Call.values().length)];
      String name = NAMES.get(random.nextInt(NAMES.size()));
      String other = NAMES.get(random.nextInt(NAMES.size()));
      String result = "works";
      try {
        make(call, dir.resolve(name), dir.resolve(other), random.nextInt(2000));
      } catch (IOException e) {
        result = "fails"; // For some mistakes, the exception's class differs between JDKs.
      }
      log.add(call + " " + name + " " + other + " " + result + ": " + contents(dir));
    }
    return log;
  }

  private static void make(Call call, Path path, Path other, int number) throws IOException {
    switch (call) {
      case WRITE_AT -> {
        try (FileChannel file = FileChannel.open(path, CREATE, WRITE)) {
          file.write(ByteBuffer.wrap(noise(number % 700)), number);
        }
      }
      case TRUNCATE -> {
        try (FileChannel file = FileChannel.open(path, WRITE)) {
          file.truncate(number);
        }
      }
      case WRITE_ALL -> Files.write(path, noise(number));
      case APPEND_TO -> Files.write(path, noise(number), APPEND);
      case MAKE_DIRECTORY -> Files.createDirectory(path);
      case DELETE -> Files.delete(path);
      case COPY -> Files.copy(path, other, REPLACE_EXISTING);
      case MOVE -> Files.move(path, other, REPLACE_EXISTING);
      case MOVE_ATOMICALLY -> Files.move(path, other, ATOMIC_MOVE);
    }
  }

  private static List<String> contents(Path dir) throws IOException {
    List<String> contents = new ArrayList<>();
    try (Stream<Path> all = Files.walk(dir)) {
      for (Path path : all.toList()) {
        contents.add(
            dir.relativize(path)
                + (Files.isDirectory(path)
                    ? "/"
                    : "=" + Arrays.hashCode(Files.readAllBytes(path))));
      }
    }
    return contents.stream().sorted().toList();
  }
}

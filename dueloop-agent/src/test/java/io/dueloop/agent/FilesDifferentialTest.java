package io.dueloop.agent;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.Simulation;
import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The same random calls, with the same names, on a host and then on the real disk. */
@EnabledOnOs(OS.LINUX)
@SuppressWarnings({"BadInstanceof", "StreamResourceLeak"})
class FilesDifferentialTest extends AgentFixture {
  @Test
  void aHostGetsTheResultsOfTheRealDiskAndLeavesItAlone(@TempDir Path folder) throws Exception {
    for (int seed = 0; seed < 12; seed++) {
      int chosen = seed;
      File root = folder.resolve("case" + seed).toFile();
      List<String> simulated = new ArrayList<>();
      Simulation.explore(
          1,
          sim ->
              sim.client(
                  "app",
                  host -> {
                    simulated.clear();
                    simulated.addAll(new Calls(root, chosen).make());
                  }));
      assertThat(root).doesNotExist();
      List<String> real = new Calls(root, seed).make();
      assertThat(simulated).hasSameSizeAs(real);
      for (int i = 0; i < real.size(); i++) {
        assertThat(simulated.get(i)).as("seed %d, call %d", seed, i).isEqualTo(real.get(i));
      }
    }
  }

  private interface Action {
    void run() throws IOException;
  }

  private static final class Calls {
    private static final List<String> NAMES = List.of("a", "b", ".c", "d", "d/a", "d/e f", "a/x");
    private final File root;
    private final Random random;
    private final List<String> results = new ArrayList<>();
    private final List<Closeable> open = new ArrayList<>();

    Calls(File root, int seed) {
      this.root = root;
      random = new Random(seed);
    }

    List<String> make() throws IOException {
      assertThat(new File(root, "d").mkdirs()).isTrue();
      for (int i = 0; i < 600; i++) {
        int kind = random.nextInt(8);
        if (kind == 0) {
          onFile(pick());
        } else if (kind == 1) {
          onPath(pick().toPath());
        } else if (kind == 2 || open.isEmpty()) {
          open(pick());
        } else {
          onStream(open.get(open.size() - 1 - random.nextInt(Math.min(4, open.size()))));
        }
      }
      for (Closeable stream : open) {
        stream.close();
      }
      return results;
    }

    private File pick() {
      return new File(root, NAMES.get(random.nextInt(NAMES.size())));
    }

    private byte[] bytes() {
      byte[] bytes = new byte[random.nextInt(20)];
      random.nextBytes(bytes);
      return bytes;
    }

    private void ask(String name, Callable<@Nullable Object> call) {
      try {
        Object result = call.call();
        results.add(name + " " + (result instanceof byte[] b ? Arrays.toString(b) : result));
      } catch (Exception e) {
        boolean hasFixedWords = e instanceof IOException && !(e instanceof FileSystemException);
        results.add(name + " " + (hasFixedWords ? e : e.getClass()));
      }
    }

    private void act(String name, Action action) {
      ask(
          name,
          () -> {
            action.run();
            return "done";
          });
    }

    private void onFile(File file) {
      switch (random.nextInt(8)) {
        case 0 -> ask("create " + file, file::createNewFile);
        case 1 -> ask("delete " + file, file::delete);
        case 2 -> ask("mkdir " + file, file::mkdir);
        case 3 -> ask("rename " + file, () -> file.renameTo(pick()));
        case 4 -> ask("touch", () -> file.setLastModified(5_000) + " " + file.lastModified());
        case 5 ->
            ask("list", () -> file.list() instanceof String[] all ? sorted(Stream.of(all)) : null);
        case 6 -> ask("uri", () -> file.toURI() + " " + file.toPath().toUri());
        default ->
            ask(
                "stat " + file,
                () ->
                    List.of(
                        file.exists(),
                        file.isDirectory(),
                        file.isHidden(),
                        file.canRead(),
                        file.canWrite(),
                        file.isFile() ? file.length() : -1));
      }
    }

    private static List<String> sorted(Stream<?> items) {
      try (items) {
        return items.map(String::valueOf).sorted().toList();
      }
    }

    private void onPath(Path path) {
      switch (random.nextInt(9)) {
        case 0 -> ask("write " + path, () -> Files.write(path, bytes()));
        case 1 -> ask("read " + path, () -> Files.readAllBytes(path));
        case 2 -> ask("walk " + path, () -> sorted(Files.walk(path)));
        case 3 -> ask("move " + path, () -> Files.move(path, pick().toPath(), ATOMIC_MOVE));
        case 4 ->
            ask(
                "copy " + path,
                () -> Files.copy(path, root.toPath().resolve("b"), REPLACE_EXISTING));
        case 5 -> ask("delete " + path, () -> Files.deleteIfExists(path));
        case 6 -> ask("is " + path, () -> Files.isRegularFile(path) + " " + Files.isWritable(path));
        case 7 -> ask("same " + path, () -> Files.isSameFile(path, path.toRealPath()));
        default ->
            ask(
                "chmod " + path,
                () -> {
                  Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-----"));
                  return sorted(Files.getPosixFilePermissions(path).stream())
                      + " "
                      + Files.isExecutable(path);
                });
      }
    }

    private void open(File file) {
      String name = "open " + file;
      switch (random.nextInt(4)) {
        case 0 -> ask(name, () -> open.add(new FileInputStream(file)));
        case 1 -> ask(name, () -> open.add(new FileOutputStream(file, random.nextBoolean())));
        default -> {
          String mode = List.of("r", "rw", "rw", "rwd").get(random.nextInt(4));
          ask(name, () -> open.add(new RandomAccessFile(file, mode)));
        }
      }
    }

    private void onStream(Closeable stream) {
      int number = random.nextInt(40) - 2;
      if (random.nextInt(30) == 0) {
        act("close", stream::close);
      } else if (stream instanceof FileInputStream input) {
        switch (random.nextInt(6)) {
          case 0 -> ask("read", input::read);
          case 1 -> ask("read some", () -> input.read(new byte[30], 1, number));
          case 2 -> ask("read all", () -> input.getFD().valid() ? input.readAllBytes() : null);
          case 3 -> ask("skip", () -> input.getFD().valid() ? input.skip(number) : null);
          case 4 -> ask("available", () -> Math.max(0, input.available()));
          default -> onChannel(input.getChannel());
        }
      } else if (stream instanceof FileOutputStream output) {
        switch (random.nextInt(5)) {
          case 0 -> act("write one", () -> output.write(number));
          case 1, 2 -> act("write", () -> output.write(bytes()));
          case 3 -> ask("valid", () -> output.getFD().valid());
          default -> onChannel(output.getChannel());
        }
      } else {
        onRandomAccess((RandomAccessFile) stream, number);
      }
    }

    private void onRandomAccess(RandomAccessFile file, int number) {
      switch (random.nextInt(10)) {
        case 0 -> ask("read", file::read);
        case 1 -> ask("read int", file::readInt);
        case 2 -> ask("read line", file::readLine);
        case 3 -> act("write", () -> file.write(bytes()));
        case 4 -> act("write one", () -> file.write(number));
        case 5 -> act("seek", () -> file.seek(number));
        case 6 -> act("set length", () -> file.setLength(number));
        case 7 -> ask("where", () -> file.getFilePointer() + " of " + file.length());
        case 8 -> act("sync", () -> file.getFD().sync());
        default -> onChannel(file.getChannel());
      }
    }

    private void onChannel(FileChannel channel) {
      switch (random.nextInt(13) / 3) {
        case 0 -> ask("channel's position", channel::position);
        case 1 -> ask("channel's read", () -> channel.read(ByteBuffer.allocate(3)));
        case 2 -> ask("channel's write", () -> channel.write(ByteBuffer.wrap(bytes())));
        case 3 -> ask("channel's size", channel::size);
        default -> act("channel's close", channel::close);
      }
    }
  }
}

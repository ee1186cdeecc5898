package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.POWER_LOSS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.sim.internal.fault.FaultSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/**
 * However harsh the disk is, it keeps what POSIX promises. Random programs crash at a random call,
 * beside a model that withdraws a promise before each change, and gives one after each force.
 */
class DiskDurabilityTest extends SimFixture {
  private static final List<String> NAMES = List.of("a", "b", "c");

  private static final class Node {
    final boolean isDirectory;
    final Map<String, Node> children = new TreeMap<>();
    final Set<String> unforcedNames = new HashSet<>();
    final BitSet forcedBytes = new BitSet();
    byte[] bytes = {};
    boolean sizeIsForced;

    Node(boolean isDirectory) {
      this.isDirectory = isDirectory;
    }
  }

  private record Place(Node node, Path path) {}

  @Test
  void whatWasForcedSurvivesEveryCrash() {
    AtomicInteger bytesChecked = new AtomicInteger();
    explore(
        600,
        sim -> {
          Node root = new Node(true);
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    if (sim.now().toSeconds() == 0) {
                      while (true) {
                        change(new Place(root, host.disk()), host.random());
                      }
                    }
                  });
          Fault.Kind kind = db.random().nextInt(8) == 0 ? KILL : POWER_LOSS;
          int call = 1 + db.random().nextInt(150);
          sim.inject(
              new Fault(new FaultSpec(kind, List.of("db"), 0, ofSeconds(1).toNanos(), call)));
          sim.client(
              "app",
              host -> {
                sim.awaitCalm();
                bytesChecked.addAndGet(check(root, db.disk()));
              });
        });
    assertThat(bytesChecked).hasValueGreaterThan(100_000);
  }

  private static void change(Place root, Random random) throws IOException {
    Place dir = someDirectory(root, random);
    String name = NAMES.get(random.nextInt(NAMES.size()));
    Node node = dir.node.children.get(name);
    Path path = dir.path.resolve(name);
    int choice = random.nextInt(12);
    if (choice < 2) {
      force(dir.path);
      dir.node.unforcedNames.clear();
    } else if (node == null) {
      Node created = new Node(choice < 5);
      dir.node.unforcedNames.add(name);
      dir.node.children.put(name, created);
      assertThat(created.isDirectory ? Files.createDirectory(path) : Files.createFile(path))
          .exists();
    } else if (choice == 2 && node.children.isEmpty()) {
      dir.node.unforcedNames.add(name);
      dir.node.children.remove(name);
      Files.delete(path);
    } else if (choice < 5) {
      move(dir, name, someDirectory(root, random), NAMES.get(random.nextInt(NAMES.size())));
    } else if (!node.isDirectory) {
      changeFile(node, path, random);
    }
  }

  private static void move(Place from, String name, Place to, String newName) throws IOException {
    Node moved = from.node.children.get(name);
    Node replaced = to.node.children.get(newName);
    if (to.path.startsWith(from.path.resolve(name))
        || (replaced != null
            && (replaced.isDirectory != moved.isDirectory || !replaced.children.isEmpty()))) {
      return;
    }
    from.node.unforcedNames.add(name);
    to.node.unforcedNames.add(newName);
    to.node.children.put(newName, from.node.children.remove(name));
    Files.move(from.path.resolve(name), to.path.resolve(newName), ATOMIC_MOVE);
  }

  private static void changeFile(Node file, Path path, Random random) throws IOException {
    int at = random.nextInt(5000);
    int choice = random.nextInt(6);
    if (choice == 0) {
      force(path);
      file.forcedBytes.set(0, file.bytes.length);
      file.sizeIsForced = true;
      return;
    }
    file.sizeIsForced = false;
    boolean synchronous = choice == 1;
    try (FileChannel channel =
        FileChannel.open(path, synchronous ? Set.of(WRITE, DSYNC) : Set.of(WRITE))) {
      if (choice == 2) {
        file.forcedBytes.clear(at, Integer.MAX_VALUE);
        file.bytes = Arrays.copyOf(file.bytes, Math.min(at, file.bytes.length));
        channel.truncate(at);
      } else {
        byte[] bytes = noise(1 + random.nextInt(2000));
        file.forcedBytes.clear(at, at + bytes.length);
        file.bytes = Arrays.copyOf(file.bytes, Math.max(file.bytes.length, at + bytes.length));
        System.arraycopy(bytes, 0, file.bytes, at, bytes.length);
        channel.write(ByteBuffer.wrap(bytes), at);
        file.forcedBytes.set(at, at + bytes.length, synchronous);
      }
    }
  }

  private static Place someDirectory(Place root, Random random) {
    List<Place> all = new ArrayList<>(List.of(root));
    for (int i = 0; i < all.size(); i++) {
      Place parent = all.get(i);
      parent.node.children.forEach(
          (name, child) -> {
            if (child.isDirectory) {
              all.add(new Place(child, parent.path.resolve(name)));
            }
          });
    }
    return all.get(random.nextInt(Math.min(all.size(), 4)));
  }

  private static void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  /** Returns how many bytes were promised. */
  private static int check(Node node, Path path) throws IOException {
    if (!node.isDirectory) {
      byte[] found = Files.readAllBytes(path);
      assertThat(found.length).isGreaterThanOrEqualTo(node.forcedBytes.length());
      assertThat(node.forcedBytes.stream().filter(i -> found[i] != node.bytes[i]))
          .as("changed bytes of %s", path)
          .isEmpty();
      if (node.sizeIsForced) {
        assertThat(found).hasSameSizeAs(node.bytes);
      }
      return node.forcedBytes.cardinality();
    }
    assertThat(path).isDirectory();
    int promised = 0;
    for (String name : NAMES) {
      if (node.unforcedNames.contains(name)) {
        continue;
      }
      Node child = node.children.get(name);
      if (child == null) {
        assertThat(path.resolve(name)).doesNotExist();
      } else {
        promised += check(child, path.resolve(name));
      }
    }
    return promised;
  }
}

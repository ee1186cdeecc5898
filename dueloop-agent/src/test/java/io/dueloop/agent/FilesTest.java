package io.dueloop.agent;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesTest extends AgentFixture {
  @Test
  void theNullDeviceStaysEmptyThroughLossesOfPower() {
    Simulation.explore(
        4,
        sim -> {
          sim.host(
              "db",
              host -> {
                try (FileOutputStream out = new FileOutputStream("/dev/null")) {
                  out.write(new byte[10_000]);
                }
                Files.writeString(Path.of("/dev", "null"), "text");
                assertThat(Files.readAllBytes(Path.of("/dev/null"))).isEmpty();
              });
          sim.chaos(Duration.ofSeconds(1), Fault.Kind.POWER_LOSS);
          sim.client("app", host -> sim.awaitCalm());
        });
  }

  @Test
  void everyWayLeadsToTheHostsDisk() {
    onAHost(
        host -> {
          Path own = Files.writeString(host.disk().resolve(Path.of("a")), "text");
          assertThat(own.toFile()).hasContent("text");
          assertThat(new File("a").getAbsolutePath()).isEqualTo("/a");
          assertThat(Path.of("a").toAbsolutePath()).hasToString("/a");
          Files.move(own, Path.of("b"), ATOMIC_MOVE);
          try (InputStream byUrl = new File("b").toURI().toURL().openStream()) {
            assertThat(byUrl).hasContent("text");
          }
          assertThat(new File("/").list()).containsExactly("b");
          assertThat(new File("b").getUsableSpace())
              .isPositive()
              .isEqualTo(Files.getFileStore(Path.of("b")).getUsableSpace());
          assertThat(new File("/dev/urandom")).doesNotExist();
        });
  }

  @Test
  void temporaryFilesRepeat() {
    Set<String> names = new HashSet<>();
    for (int run = 0; run < 2; run++) {
      Simulation.explore(
          1,
          sim ->
              sim.client(
                  "app",
                  host -> {
                    names.add(File.createTempFile("old", null).getPath());
                    names.add(
                        Files.createTempFile(Files.createTempDirectory("a"), "b", "").toString());
                  }));
    }
    assertThat(names)
        .hasSize(2)
        .allMatch(name -> name.startsWith("/tmp/") && !new File(name).exists());
  }

  @Test
  void hostsDoNotShareAnArchiveOfTheSameName() {
    Simulation.Program main =
        host -> {
          try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream("a.zip"))) {
            out.putNextEntry(new ZipEntry(host.name()));
          }
          assertThat(new File("a.zip").setLastModified(0)).isTrue();
          try (ZipFile zip = new ZipFile("a.zip")) {
            Thread.sleep(1_000);
            assertThat(zip.getEntry(host.name())).isNotNull();
          }
        };
    Simulation.explore(
        1,
        sim -> {
          sim.client("a", main);
          sim.client("b", main);
        });
  }

  @Test
  void aSubclassGetsThePositionFromItsParent(@TempDir Path folder) throws IOException {
    class Shifted extends RandomAccessFile {
      Shifted(File file) throws IOException {
        super(file, "rw");
        writeInt(0);
      }

      @Override
      public long getFilePointer() throws IOException {
        return super.getFilePointer() + 1;
      }
    }
    try (Shifted real = new Shifted(folder.resolve("a").toFile())) {
      assertThat(real.getFilePointer()).isEqualTo(5);
    }
    onAHost(host -> assertThat(new Shifted(new File("a")).getFilePointer()).isEqualTo(5));
  }

  @Test
  void whatAManifestPutsOnTheClassPathCanBeReadAndNotChanged(@TempDir Path folder)
      throws Exception {
    Path classes = Files.createDirectory(folder.resolve("classes"));
    Path resource = Files.writeString(classes.resolve("resource"), "real");
    Files.writeString(folder.resolve("secret"), "real");
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, "classes/");
    Path jar = folder.resolve("booter.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, usual)) {
      Thread.currentThread().setContextClassLoader(loader);
      onAHost(
          host -> {
            assertThat(Files.copy(resource, Path.of("copy"))).hasContent("real");
            assertThat(classes.toFile().list()).containsExactly("resource");
            assertThat(Path.of(System.getProperty("java.home"), "release")).isNotEmptyFile();
            assertThat(resource.toFile().delete()).isFalse();
            assertThat(resource.toFile().renameTo(new File("moved"))).isFalse();
            assertThatThrownBy(() -> new FileOutputStream(resource.toFile()))
                .hasMessageContaining("Read-only");
            assertThatThrownBy(() -> Files.writeString(resource, ""))
                .hasMessageContaining("Read-only");
            assertThatThrownBy(() -> new FileInputStream(classes + "/../secret"))
                .isInstanceOf(FileNotFoundException.class);
          });
      assertRefused(
          "real file system", host -> Files.setLastModifiedTime(resource, FileTime.fromMillis(0)));
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
    assertThat(resource).hasContent("real");
    assertThat(resource.toFile().lastModified()).isPositive();
  }

  private static void assertRefused(String name, Simulation.Program main) {
    assertThat(failure(1, sim -> sim.client("app", main))).hasMessageContaining(name);
  }

  @Test
  void aRealFileOfTheSetUpCannotBeWritten(@TempDir Path folder) throws IOException {
    Path real = folder.resolve("real");
    try (FileOutputStream stream = new FileOutputStream(real.toFile());
        RandomAccessFile random = new RandomAccessFile(real.toFile(), "rw");
        FileChannel channel = FileChannel.open(real, WRITE)) {
      assertRefused("outside the host", host -> stream.write(1));
      assertRefused("outside the host", host -> random.setLength(1));
      assertRefused("outside the host", host -> channel.write(ByteBuffer.allocate(1)));
    }
    assertThat(real).isEmptyFile();
  }

  @Test
  void whatTheDiskLacksIsRefusedByName(@TempDir Path folder) {
    Path file = folder.resolve("a");
    Map.<String, Simulation.Program>of(
            "WatchService", host -> FileSystems.getDefault().newWatchService(),
            "AsynchronousFileChannel", host -> AsynchronousFileChannel.open(file),
            "link", host -> Files.createSymbolicLink(file, folder),
            "FileChannel.map",
                host ->
                    new RandomAccessFile("a", "rw")
                        .getChannel()
                        .map(FileChannel.MapMode.READ_WRITE, 0, 1))
        .forEach(FilesTest::assertRefused);
    assertThat(folder).isEmptyDirectory();
  }

  private static void lockAndExit(SimHost host) throws IOException {
    assertThat(new RandomAccessFile("lock", "rw").getChannel().tryLock()).isNotNull();
    try (FileOutputStream boots = new FileOutputStream("boots", true)) {
      boots.write(1);
    }
    if (host.boots() == 1) {
      host.exit();
    }
    assertThat(new File("scratch").createNewFile()).isTrue();
    new File("scratch").deleteOnExit();
    System.exit(0);
  }

  @Test
  void anExitReleasesLocksAndDeletesWhatItShould() {
    Simulation.explore(
        1,
        sim -> {
          SimHost first = sim.host("first", FilesTest::lockAndExit);
          sim.client(
              "watcher",
              host -> {
                Thread.sleep(5_000);
                assertThat(Files.size(first.disk().resolve("boots"))).isEqualTo(2);
                assertThat(Files.exists(first.disk().resolve("scratch"))).isFalse();
              });
        });
  }

  @Test
  void threadsThatWaitForASlowDiskDoNotUndoEachOthersWork() {
    Simulation.explore(
        4,
        sim -> {
          SimHost app = sim.client("app", host -> shareFiles());
          sim.inject(Fault.of(Fault.Kind.DISK_SLOW, app).lasting(Duration.ofMinutes(1)));
        });
  }

  private static void shareFiles() throws Exception {
    Thread.sleep(10);
    int created = 0;
    try (ExecutorService pool = Executors.newCachedThreadPool();
        FileOutputStream shared = new FileOutputStream("shared")) {
      Callable<Boolean> work =
          () -> {
            boolean isFirst = new File("once").createNewFile();
            shared.write(new byte[10]);
            try (FileOutputStream own = new FileOutputStream("appended", true)) {
              own.write(new byte[10]);
            }
            return isFirst;
          };
      for (Future<Boolean> done : pool.invokeAll(Collections.nCopies(4, work))) {
        created += done.get() ? 1 : 0;
      }
    }
    assertThat(created).isEqualTo(1);
    assertThat(new File("shared")).hasSize(40);
    assertThat(new File("appended")).hasSize(40);
  }

  @Test
  void aForceTakesTime() {
    onAHost(
        host -> {
          try (FileOutputStream log = new FileOutputStream("log")) {
            long start = System.nanoTime();
            log.getFD().sync();
            assertThat(System.nanoTime() - start).isBetween(100_000L, 4_000_000L);
          }
        });
  }
}

package io.dueloop.sim;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class DirsyncTest extends SimFixture {
  @Test
  void namesSurviveALossOfPowerAndUnforcedDataMayNot() {
    assertThat(survivors(true)).containsExactly("forced, and empty", "forced, and unforced");
  }

  @Test
  void withoutItAFileWhoseDataWasForcedMayBeGone() {
    assertThat(survivors(false)).anyMatch(left -> left.startsWith("gone"));
  }

  private Set<String> survivors(boolean dirsync) {
    Set<String> seen = new TreeSet<>();
    explore(
        60,
        sim -> {
          SimHost db =
              sim.host(
                  "db",
                  host -> {
                    Path folder = host.disk().resolve("data");
                    if (host.boots() > 1) {
                      seen.add(read(folder.resolve("a")) + ", and " + read(folder.resolve("b")));
                      return;
                    }
                    Files.createDirectory(folder);
                    Files.writeString(folder.resolve("a.tmp"), "forced", CREATE, DSYNC);
                    Files.move(folder.resolve("a.tmp"), folder.resolve("a"), ATOMIC_MOVE);
                    Files.writeString(folder.resolve("b"), "unforced");
                  });
          if (dirsync) {
            db.mountDirsync();
          }
          sim.inject(Fault.of(Fault.Kind.POWER_LOSS, db).at(ofSeconds(1)).lasting(ofSeconds(1)));
        });
    return seen;
  }

  private static String read(Path file) throws Exception {
    if (!Files.exists(file)) {
      return "gone";
    }
    String text = Files.readString(file).replace("\0", "");
    return text.isEmpty() ? "empty" : text;
  }
}

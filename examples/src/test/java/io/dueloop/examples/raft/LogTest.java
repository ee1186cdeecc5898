package io.dueloop.examples.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogTest {
  private static final Entry FIRST = new Entry(1, "first");
  private static final Entry SECOND = new Entry(2, "zwölf");

  @TempDir Path folder;

  @Test
  void aRecordThatIsCutAnywhereIsDroppedAndTheNextTakesItsPlace() throws IOException {
    Path file = folder.resolve("log");
    append(FIRST);
    int firstEnd = (int) Files.size(file);
    append(SECOND);
    byte[] whole = Files.readAllBytes(file);
    for (int length = firstEnd + 1; length < whole.length; length++) {
      Files.write(file, Arrays.copyOf(whole, length));
      assertThat(append(SECOND)).containsExactly("drops a torn record");
      assertThat(file).hasBinaryContent(whole);
    }
  }

  @Test
  void whatWasTruncatedDoesNotComeBack() throws IOException {
    try (Log log = new Log(folder, note -> {})) {
      log.append(FIRST);
      log.append(FIRST);
      log.append(FIRST);
      log.truncateAfter(1);
      log.append(SECOND);
    }
    try (Log log = new Log(folder, note -> {})) {
      assertThat(log.lastIndex()).isEqualTo(2);
      assertThat(List.of(log.get(1), log.get(2))).containsExactly(FIRST, SECOND);
    }
  }

  /** Returns what opening the log has noted. */
  private List<String> append(Entry entry) throws IOException {
    List<String> notes = new ArrayList<>();
    try (Log log = new Log(folder, notes::add)) {
      log.append(entry);
    }
    return notes;
  }
}

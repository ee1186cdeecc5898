package io.dueloop.examples.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogTest {
  private static final Entry FIRST = new Entry(1, "first");
  private static final Entry SECOND = new Entry(2, "zwölf");

  @TempDir Path folder;

  @BeforeEach
  void format() throws IOException {
    RaftServer.format(folder);
  }

  @Test
  void aFolderOfVersion020OpensWhole() throws IOException {
    append(FIRST);
    Files.delete(folder.resolve("log.end"));
    Files.write(folder.resolve("ballot"), ByteBuffer.allocate(8).putInt(7).putInt(2).array());
    RaftServer.format(folder);
    Ballot ballot = new Ballot(folder);
    assertThat(List.of(ballot.term(), ballot.vote())).containsExactly(7, 2);
    try (Log log = new Log(folder, note -> {})) {
      assertThat(log.get(log.lastIndex())).isEqualTo(FIRST);
    }
  }

  @Test
  void aBitThatFlipsInAnyFileIsNeverTakenForATornRecord() throws IOException {
    append(FIRST);
    append(SECOND);
    for (String name : List.of("log", "log.end", "ballot")) {
      Path file = folder.resolve(name);
      byte[] whole = Files.readAllBytes(file);
      for (int i = 0; i < whole.length; i++) {
        byte[] rotten = whole.clone();
        rotten[i] ^= (byte) (1 << (i % 8));
        Files.write(file, rotten);
        assertRefused(file);
        assertThat(file).hasBinaryContent(rotten);
      }
      Files.write(file, whole);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"log", "log.end", "ballot"})
  void aMissingFileIsNotMadeAnew(String name) throws IOException {
    append(FIRST);
    Files.delete(folder.resolve(name));
    RaftServer.format(folder);
    assertRefused(folder.resolve(name));
  }

  private void assertRefused(Path file) {
    assertThatThrownBy(
            () -> {
              new Log(folder, note -> {}).close();
              new Ballot(folder).term();
            })
        .isInstanceOf(DataLostException.class)
        .hasMessageStartingWith(file + " ");
  }

  @Test
  void aRecordThatIsCutAnywhereIsDroppedAndTheNextTakesItsPlace() throws IOException {
    Path file = folder.resolve("log");
    append(FIRST);
    int firstEnd = (int) Files.size(file);
    byte[] endBefore = Files.readAllBytes(folder.resolve("log.end"));
    append(SECOND);
    byte[] whole = Files.readAllBytes(file);
    for (int length = firstEnd + 1; length < whole.length; length++) {
      Files.write(file, Arrays.copyOf(whole, length));
      Files.write(folder.resolve("log.end"), endBefore);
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

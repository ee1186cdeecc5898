package io.dueloop.examples.jobs;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.examples.jobs.JobConfig.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobConfigTest {
  private static final Path SAMPLE = Path.of("job-runner.conf");

  @TempDir Path folder;

  private JobConfig read(String text) throws IOException {
    return JobConfig.read(Files.writeString(folder.resolve("jobs.conf"), text));
  }

  @Test
  void theSampleReadsTheSameWithAByteOrderMarkCrLfAndTrailingSpaces() throws IOException {
    JobConfig saved = read("\uFEFF" + Files.readString(SAMPLE).replace("\n", " \t\r\n"));
    assertThat(saved).isEqualTo(JobConfig.read(SAMPLE));
    assertThat(saved.jobs().get("stuck"))
        .isEqualTo(new Job("stuck", List.of("sleep", "600"), ofSeconds(2), 2, ofSeconds(1)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          concurrency = 0            | from 1 to 1000
          concurency = 2             | the settings here are [concurrency, jobs]
          jobs.a.timout = 2s         | the settings here are [command, timeout
          jobs.a.timeout = 30        | with a unit
          jobs.a.backoff = -1s       | 1ms or more
          jobs.a.attempts = 1.5      | a whole number
          jobs.a.command = []        | give the program
          jobs.a.command = echo hi   | rather than LIST
          jobs."b c".command = [ls]  | name a job with
          jobs.b.timeout = 1s        | command
          }                          | close brace
          """)
  void aMistakeIsNamedWithItsLine(String line, String cure) {
    assertThatThrownBy(() -> read("jobs.a.command = [ls]\n" + line))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("jobs.conf: 2: ", cure);
  }

  @Test
  void aFileThatCannotBeReadIsNamed() throws IOException {
    Path file = folder.resolve("jobs.conf");
    assertThatThrownBy(() -> JobConfig.read(file)).hasMessageStartingWith("Cannot read " + file);
    Files.writeString(file, "jobs {}", UTF_16);
    assertThatThrownBy(() -> JobConfig.read(file))
        .hasMessageStartingWith(file + " is not in UTF-8");
  }
}

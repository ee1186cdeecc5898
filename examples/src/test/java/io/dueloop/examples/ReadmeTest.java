package io.dueloop.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the service and the test that stand in README.md. */
class ReadmeTest {
  private static final String IMPORTS =
      """
      import io.dueloop.http.*; import io.dueloop.sim.*;
      import java.io.*; import java.net.*; import java.time.*; import java.util.*;
      import static org.junit.jupiter.api.Assertions.*;
      """;

  /** The token in the README's picture. If it changes, take a new picture of the diagram. */
  private static final String PICTURED =
      "sim1:2701180421:863becaa339772e4:0/RESET/8548/0/bank:only:db3b";

  @Test
  void theBankPaysTwiceAfterAResetUnlessItKeepsASet(@TempDir Path folder) throws Exception {
    Page readme = Page.read("README.md");
    ReaderProject project = new ReaderProject(folder);
    project.follow(readme, IMPORTS);

    String quoted = "expected: <2 paid> but was: <3 paid>";
    assertThat(readme.text()).contains(quoted);
    assertThat(project.failureOf("BankTest"))
        .containsSubsequence(quoted, "PUT /orders/2", "RESET of bank", "PUT /orders/2", PICTURED);

    project.replace("new ArrayList<>()", "new HashSet<>()");
    project.assertPasses("BankTest");
  }
}

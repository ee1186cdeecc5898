package io.dueloop.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OwnPipeTest {
  @BeforeEach
  void needsProc() {
    assumeTrue(OwnPipe.IS_POSSIBLE, "no /proc");
  }

  private static void assertItsFileLeadsIntoIt(OwnPipe pipe) throws IOException {
    assertThat(SubprocessFixture.openPipes()).contains(pipe.name());
    try (OutputStream writer = new FileOutputStream(pipe.asOutput().file())) {
      writer.write(42);
    }
    try (InputStream reader = pipe.takeReadingEnd()) {
      assertThat(reader.readAllBytes()).containsExactly(42);
    }
    assertThat(SubprocessFixture.openPipes()).doesNotContain(pipe.name());
  }

  @Test
  void eachOfSeveralPipesIsFound() throws IOException {
    List<OwnPipe> pipes = OwnPipe.open(30);
    assertThat(pipes).hasSize(30);
    for (OwnPipe pipe : pipes) {
      assertItsFileLeadsIntoIt(pipe);
    }
  }

  @Test
  void aSearchFindsThePipeAmongOthers() throws IOException {
    List<OwnPipe> others = OwnPipe.open(3);
    try {
      assertItsFileLeadsIntoIt(OwnPipe.search(Pipe.open()));
    } finally {
      others.forEach(OwnPipe::close);
    }
  }

  @Test
  void noOtherDescriptorIsTakenForThePipe() throws IOException {
    List<OwnPipe> others = OwnPipe.open(3);
    try {
      Pipe pipe = Pipe.open();
      List<Integer> guesses = new ArrayList<>(ProcFs.descriptors(ProcFs.SELF));
      guesses.add(Integer.MAX_VALUE);
      List<OwnPipe> found = new ArrayList<>();
      for (int guess : guesses) {
        OwnPipe match = OwnPipe.at(guess, pipe);
        if (match != null) {
          found.add(match);
        }
      }
      assertThat(found).hasSize(1);
      assertItsFileLeadsIntoIt(found.get(0));
    } finally {
      others.forEach(OwnPipe::close);
    }
  }
}

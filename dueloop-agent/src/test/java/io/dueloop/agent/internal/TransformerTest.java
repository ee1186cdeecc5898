package io.dueloop.agent.internal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.agent.internal.rewrite.Origin;
import io.dueloop.agent.internal.rewrite.Rewriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.Stack;
import org.junit.jupiter.api.Test;

class TransformerTest {
  @Test
  void aClassThatWasAddedToTheBootLoaderIsNeverPreempted() throws IOException {
    byte[] bytes;
    try (InputStream withMonitors = Stack.class.getResourceAsStream("Stack.class")) {
      bytes = requireNonNull(withMonitors).readAllBytes();
    }
    Rewriter rewriter = new Rewriter();
    Module unnamed = ClassLoader.getSystemClassLoader().getUnnamedModule();
    assertThat(new Transformer(rewriter).transform(unnamed, null, null, null, null, bytes))
        .isEqualTo(rewriter.rewrite(bytes, Origin.LIBRARY))
        .isNotEqualTo(rewriter.rewrite(bytes, Origin.PROGRAM));
  }
}

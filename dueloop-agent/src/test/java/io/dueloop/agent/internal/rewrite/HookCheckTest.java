package io.dueloop.agent.internal.rewrite;

import static io.dueloop.agent.internal.rewrite.Hook.Scope.EVERYWHERE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class HookCheckTest {
  @Test
  void eachRowThatHasNoPlaceInThisJdkIsNamed() throws Exception {
    String handler = "Preemption.count";
    List<Hook> rows =
        List.of(
            Hook.before("java.lang.Thread.start", handler, "It is there."),
            Hook.before("java.lang.Thread.begin", handler, "No method."),
            Hook.before("java.lang.Thread.start(J)", handler, "Other parameters."),
            Hook.before("java.lang.System.nanoTime", handler, "No body."),
            Hook.before("java.lang.Fibre.start", handler, "No class."),
            Hook.call("java.lang.System.picoTime", EVERYWHERE, handler, "Nothing to call."),
            Hook.read("java.util.Random.salt", EVERYWHERE, handler, "No field."));

    assertThat(HookCheck.missing(new Rewriter(rows)))
        .containsExactly(
            "java.lang.Thread.begin: No method.",
            "java.lang.Thread.start(J): Other parameters.",
            "java.lang.System.nanoTime: No body.",
            "java.lang.Fibre.start: No class.",
            "java.lang.System.picoTime: Nothing to call.",
            "java.util.Random.salt: No field.");
  }
}

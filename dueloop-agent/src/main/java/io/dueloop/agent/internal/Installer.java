package io.dueloop.agent.internal;

import io.dueloop.agent.internal.host.RunThreads;
import io.dueloop.agent.internal.rewrite.HookCheck;
import io.dueloop.agent.internal.rewrite.Rewriter;
import io.dueloop.sim.internal.run.Agent;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Checks the hooks, puts them into the classes that are loaded already, and tells the simulator.
 */
final class Installer {
  private Installer() {}

  static void install(Instrumentation jvm) throws IOException, UnmodifiableClassException {
    Rewriter rewriter = new Rewriter();
    refuseIfAny("This JDK lacks members that dueloop-agent must hook", HookCheck.missing(rewriter));
    Transformer transformer = new Transformer(rewriter);
    jvm.addTransformer(transformer, true);
    jvm.retransformClasses(
        Stream.of(jvm.getAllLoadedClasses())
            .filter(type -> jvm.isModifiableClass(type) && transformer.isOfJdk(type.getModule()))
            .toArray(Class<?>[]::new));
    Runnable check =
        () -> refuseIfAny("dueloop-agent could not rewrite these classes", transformer.failures);
    check.run();
    Agent.install(
        () -> {
          check.run();
          requireEqualHashes();
          return new RunThreads(rewriter);
        });
  }

  private static void refuseIfAny(String what, List<String> faults) {
    if (!faults.isEmpty()) {
      throw new IllegalStateException(
          what
              + ", so a simulation could reach the real machine:\n  "
              + String.join("\n  ", faults));
    }
  }

  /** The order of a hash table must repeat, and the JVM's identity hashes do only if all are 1. */
  private static void requireEqualHashes() {
    if (System.identityHashCode(new Object()) != System.identityHashCode(new Object())) {
      throw new IllegalStateException(
          "The agent needs -XX:hashCode=2, or no run would repeat." + Agent.howToStart());
    }
  }
}

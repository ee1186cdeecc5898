package io.dueloop.agent.internal;

import io.dueloop.agent.internal.hook.LoggingHooks;
import io.dueloop.agent.internal.hook.SocketHooks;
import io.dueloop.agent.internal.host.RunThreads;
import io.dueloop.agent.internal.rewrite.HookCheck;
import io.dueloop.agent.internal.rewrite.Rewriter;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Pollers;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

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
    rewriteLoaded(jvm, transformer);
    Runnable check =
        () -> refuseIfAny("dueloop-agent could not rewrite these classes", transformer.failures);
    check.run();
    SocketHooks.findPollersBy(Pollers::bootingSockets);
    Agent.install(
        () -> {
          check.run();
          requireEqualHashes();
          LoggingHooks.prepare();
          return new RunThreads(rewriter);
        });
  }

  /** The JVM hides from a transformer the classes that it loads itself, so this takes rounds. */
  private static void rewriteLoaded(Instrumentation jvm, Transformer transformer)
      throws UnmodifiableClassException {
    Set<String> done = new HashSet<>();
    while (true) {
      List<Class<?>> fresh = new ArrayList<>();
      for (Class<?> type : jvm.getAllLoadedClasses()) {
        if (jvm.isModifiableClass(type)
            && transformer.isOfJdk(type.getModule())
            && done.add(type.getName())) {
          fresh.add(type);
        }
      }
      if (fresh.isEmpty()) {
        return;
      }
      jvm.retransformClasses(fresh.toArray(new Class<?>[0]));
    }
  }

  private static void refuseIfAny(String what, List<String> faults) {
    if (!faults.isEmpty()) {
      throw new Premain.Refusal(
          what
              + ", so a simulation could reach the real machine:\n  "
              + String.join("\n  ", faults));
    }
  }

  /** The order of a hash table must repeat, and the JVM's identity hashes do only if all are 1. */
  private static void requireEqualHashes() {
    if (System.identityHashCode(new Object()) != 1) {
      throw new IllegalStateException(
          "The agent needs -XX:hashCode=2, or no run would repeat." + Agent.howToStart());
    }
  }
}

package io.dueloop.agent.internal;

import static java.util.Objects.requireNonNull;

import io.dueloop.agent.internal.hook.LoggingHooks;
import io.dueloop.agent.internal.hook.SocketHooks;
import io.dueloop.agent.internal.host.RunThreads;
import io.dueloop.agent.internal.rewrite.ClockBridge;
import io.dueloop.agent.internal.rewrite.HookCheck;
import io.dueloop.agent.internal.rewrite.Origin;
import io.dueloop.agent.internal.rewrite.Rewriter;
import io.dueloop.sim.internal.run.Agent;
import io.dueloop.sim.internal.run.Pollers;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.Stack;
import jdk.internal.misc.Unsafe;

/**
 * Checks the hooks, puts them into the classes that are loaded already, and tells the simulator.
 */
final class Installer {
  private Installer() {}

  static void install(Instrumentation jvm) throws IOException, UnmodifiableClassException {
    Rewriter rewriter = new Rewriter();
    refuseIfAny("This JDK lacks members that dueloop-agent must hook", HookCheck.missing(rewriter));
    rehearse(rewriter);
    ClockBridge.define();
    Transformer transformer = new Transformer(rewriter);
    jvm.addTransformer(transformer, true);
    rewriteLoaded(jvm, transformer, rewriter);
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

  /**
   * Loads what it takes to rewrite a program's class, such as the JDK's providers of security. If
   * the transformer were the first to need those, they would get no hooks.
   */
  private static void rehearse(Rewriter rewriter) throws IOException {
    try (InputStream synchronizedAndSerializable = Stack.class.getResourceAsStream("Stack.class")) {
      rewriter.rewrite(requireNonNull(synchronizedAndSerializable).readAllBytes(), Origin.PROGRAM);
    }
  }

  /** The JVM hides from a transformer the classes that it loads itself, so this takes rounds. */
  private static void rewriteLoaded(Instrumentation jvm, Transformer transformer, Rewriter rewriter)
      throws IOException, UnmodifiableClassException {
    Set<String> done = new HashSet<>();
    while (true) {
      List<Class<?>> fresh = new ArrayList<>();
      for (Class<?> type : jvm.getAllLoadedClasses()) {
        if (jvm.isModifiableClass(type)
            && transformer.isOfJdk(type.getModule())
            && done.add(type.getName())
            && mayChange(type, rewriter)) {
          fresh.add(type);
        }
      }
      if (fresh.isEmpty()) {
        return;
      }
      jvm.retransformClasses(fresh.toArray(new Class<?>[0]));
    }
  }

  private static boolean mayChange(Class<?> type, Rewriter rewriter) throws IOException {
    String name = type.getName().replace('.', '/') + ".class";
    try (InputStream file = type.getModule().getResourceAsStream(name)) {
      return file == null
          || rewriter.mayChange(file.readAllBytes(), !Unsafe.getUnsafe().shouldBeInitialized(type));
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

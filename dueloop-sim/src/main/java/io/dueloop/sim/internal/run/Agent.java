package io.dueloop.sim.internal.run;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What {@code dueloop-agent} does for a simulation, if the JVM has it. All code of a host then runs
 * on simulated threads, its loops included, and so may block anywhere.
 */
public final class Agent {
  /** The threads of one run. */
  public interface Threads {
    Guest boot(Boot boot);

    /** After the verdict: ends every thread, which runs its {@code finally} blocks. */
    void unwind();
  }

  /** The threads of one boot. */
  public interface Guest {
    /** Starts a program in a class loader of its own. */
    void runMain(Class<?> mainClass, List<String> arguments);

    void start(String name, Runnable body);

    LoopThread newLoopThread(String name);

    /** Its host's pause is over. */
    void resume();

    /** On one of its threads: waits, whatever interrupts come. Returns false where it cannot. */
    boolean sleep(long nanos);

    /** On one of its threads, once the boot has ended. It never returns. */
    void standStill();
  }

  /** The thread of one loop. */
  public interface LoopThread {
    /**
     * Begins a step at once, and returns when that has ended or blocked. After its end, {@code
     * then} runs on the simulation's thread.
     */
    void call(Runnable step, Runnable then);

    boolean isBusy();
  }

  private static volatile @Nullable Supplier<Threads> installed;

  private Agent() {}

  public static void install(Supplier<Threads> forEachRun) {
    installed = forEachRun;
  }

  public static boolean isInstalled() {
    return installed != null;
  }

  /** Null without the agent. */
  static @Nullable Threads open() {
    Supplier<Threads> factory = installed;
    return factory == null ? null : factory.get();
  }

  /** The end of an error's message, for a JVM that lacks a flag. */
  public static String howToStart() {
    String flags = " -XX:+UnlockExperimentalVMOptions -XX:hashCode=2";
    return " Add io.dueloop:dueloop-agent to the tests' dependencies, and run them on JDK 25 with"
        + "\n  -javaagent:PATH/dueloop-agent.jar"
        + flags
        + "\nIn Maven, run the goal dependency:properties, and give Surefire"
        + "\n  <argLine>-javaagent:${io.dueloop:dueloop-agent:jar}"
        + flags
        + "</argLine>"
        + "\nIn Gradle:"
        + "\n  tasks.test { doFirst { jvmArgs(\"-javaagent:\" + classpath.single { it.name.startsWith(\"dueloop-agent\") }, \"-XX:+UnlockExperimentalVMOptions\", \"-XX:hashCode=2\") } }";
  }
}

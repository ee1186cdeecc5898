package io.dueloop.sim.internal.run;

import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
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

    /** Whether the class has a method that the {@code java} command would call. */
    boolean hasMain(Class<?> type);

    /** A boot has ended, perhaps while its threads held locks that others wait for. */
    void crashed();

    /** The threads of the boots that are up, but for idle loops and suspended tasks. */
    List<ThreadReport> report();

    /** After the verdict: ends every thread, which runs its {@code finally} blocks. */
    void unwind();
  }

  /** The threads of one boot. */
  public interface Guest {
    /** Starts a program in a class loader of its own. */
    void runMain(Class<?> mainClass, List<String> arguments);

    /** On the simulation's thread: starts a thread, and returns when that has ended or blocked. */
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
    return """
         Add io.dueloop:dueloop-agent to the tests' dependencies, and run them on JDK 25 with
          -javaagent:%s -XX:+UnlockExperimentalVMOptions -XX:hashCode=2
        In Maven, with these plugins (if JaCoCo is there too, begin the argLine with @{argLine}):
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions><execution><goals><goal>properties</goal></goals></execution></executions>
          </plugin>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <argLine>"-javaagent:${io.dueloop:dueloop-agent:jar}" -XX:+UnlockExperimentalVMOptions -XX:hashCode=2</argLine>
            </configuration>
          </plugin>
        In Gradle:
          tasks.test { doFirst { jvmArgs("-javaagent:" + classpath.find { it.name.startsWith("dueloop-agent") }, "-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2") } }\
        """
        .formatted(jar());
  }

  /** The agent's jar if the class path has it, and else a name to fill in. */
  private static String jar() {
    URL premain = Agent.class.getResource("/io/dueloop/agent/internal/Premain.class");
    String url = String.valueOf(premain);
    return url.startsWith("jar:file:")
        ? Path.of(URI.create(url.substring("jar:".length(), url.lastIndexOf("!/")))).toString()
        : "PATH/dueloop-agent.jar";
  }
}

package io.dueloop.agent.internal;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * What {@code -javaagent} calls. It refers to no hook, since the class path's copy of one must
 * never be loaded, and to nothing that JDK 17 lacks.
 */
public final class Premain {
  private static final int KNOWN_JDK = 25;

  /** Why the agent will not start, in words for the user. */
  static final class Refusal extends IllegalStateException {
    private static final long serialVersionUID = 1;

    Refusal(String message) {
      super(message);
    }
  }

  private Premain() {}

  /** If it threw, the JVM would abort, and bury the reason in a report of its own. */
  public static void premain(String options, Instrumentation jvm) {
    try {
      requireKnownJdk();
      requireClassPath();
      requireSimulator();
      HookClasses.defineInBootLoader(jvm);
      Installer.install(jvm);
      return;
    } catch (Refusal refusal) {
      System.err.println(refusal.getMessage());
    } catch (IOException | UnmodifiableClassException | RuntimeException | Error error) {
      System.err.println(
          "dueloop-agent cannot start in this JVM. It needs an unchanged JDK "
              + KNOWN_JDK
              + " with all its modules.");
      for (Throwable cause = error; cause != null; cause = cause.getCause()) {
        System.err.println("  " + cause);
      }
    }
    System.exit(1);
  }

  private static void requireKnownJdk() {
    if (Runtime.version().feature() != KNOWN_JDK) {
      throw new Refusal(
          "dueloop-agent knows the insides of JDK "
              + KNOWN_JDK
              + " only, and this is JDK "
              + Runtime.version()
              + ". Run these tests on JDK "
              + KNOWN_JDK
              + ", or take the -javaagent flag away.");
    }
  }

  /** A process loads its own copy of each class, and could not make modules of those. */
  private static void requireClassPath() {
    if (Premain.class.getModule().isNamed()
        || ModuleLayer.boot().findModule("io.dueloop").isPresent()) {
      throw new Refusal(
          "dueloop-agent needs Dueloop on the class path, and it is on the module path."
              + "\nIn Maven, configure Surefire with <useModulePath>false</useModulePath>."
              + "\nIn Gradle: tasks.test { modularity.inferModulePath = false }");
    }
  }

  private static void requireSimulator() throws IOException {
    String own = versionOf("dueloop-agent");
    String found = versionOf("dueloop-sim");
    if (own != null && found != null && !own.equals(found)) {
      throw new Refusal(
          "dueloop-agent "
              + own
              + " needs dueloop-sim of the same version, and the class path has "
              + found
              + ". Give both one version.");
    }
    if (ClassLoader.getSystemResource("io/dueloop/sim/internal/run/Agent.class") == null
        || ClassLoader.getSystemResource("io/dueloop/EventLoop.class") == null) {
      throw new Refusal(
          "dueloop-agent needs dueloop-sim and dueloop, of its own version, on the JVM's class path."
              + " Add io.dueloop:dueloop-agent to the tests' dependencies, which brings both.");
    }
  }

  /** Null if the module is missing, or is a folder of classes. */
  private static @Nullable String versionOf(String module) throws IOException {
    Properties properties = new Properties();
    String name = "META-INF/maven/io.dueloop/" + module + "/pom.properties";
    try (InputStream file = ClassLoader.getSystemResourceAsStream(name)) {
      if (file != null) {
        properties.load(file);
      }
    }
    return properties.getProperty("version");
  }
}

package io.dueloop.agent.internal;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;

/**
 * What {@code -javaagent} calls. It refers to no hook, since the class path's copy of one must
 * never be loaded.
 */
public final class Premain {
  private static final int KNOWN_JDK = 25;

  private Premain() {}

  public static void premain(String options, Instrumentation jvm)
      throws IOException, UnmodifiableClassException {
    if (Runtime.version().feature() != KNOWN_JDK) {
      throw new IllegalStateException(
          "dueloop-agent knows the insides of JDK "
              + KNOWN_JDK
              + " only, and this is JDK "
              + Runtime.version()
              + ". Run these tests on that JDK, or take the -javaagent flag away.");
    }
    HookClasses.defineInBootLoader(jvm);
    Installer.install(jvm);
  }
}

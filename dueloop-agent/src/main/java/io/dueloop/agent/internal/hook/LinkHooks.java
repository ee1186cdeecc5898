package io.dueloop.agent.internal.hook;

import jdk.internal.misc.Unsafe;

/** Helps to link a boot's classes quickly. */
public final class LinkHooks {
  /** The loader of one boot's classes. */
  public interface OfBoot {}

  private LinkHooks() {}

  public static boolean isInitialized(Class<?> type) {
    return !Unsafe.getUnsafe().shouldBeInitialized(type);
  }

  /** Other classes keep their hash, since the JDK's table held them before the agent started. */
  public static int hash(Object type) {
    return type instanceof Class<?> named && named.getClassLoader() instanceof OfBoot
        ? named.getName().hashCode()
        : type.hashCode();
  }
}

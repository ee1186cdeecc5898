package io.dueloop.agent.internal.hook;

import static java.lang.invoke.MethodType.methodType;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Keeps hosts out of native code that is not the JDK's. Libraries commonly try to load some and
 * fall back on Java, so such an attempt only throws, and leaves a line in the host's output.
 */
public final class NativeHooks {
  private static final String CURE = "Choose the library's pure Java mode, such as Netty's NIO.";

  private static volatile boolean anyIsLoaded;

  private NativeHooks() {}

  public static void loading(Runtime runtime, Class<?> caller, String library) {
    if (caller == null || !isOfJdk(caller.getModule())) {
      if (Guards.inside()) {
        throw new UnsatisfiedLinkError(decline("The native library " + library));
      }
      anyIsLoaded = true;
    }
  }

  private static boolean isOfJdk(Module module) {
    return module.isNamed()
        && (module.getName().startsWith("java.") || module.getName().startsWith("jdk."));
  }

  /** It is in no digest, since a shared class tries only once in a JVM. */
  private static String decline(String what) {
    String message = what + " cannot be used in a simulation. " + CURE;
    new PrintStream(Guest.require().openOutput(), false, UTF_8).println(message);
    return message;
  }

  private static boolean isProbing() {
    Strand strand = Strand.current();
    return strand != null && strand.isInitializing();
  }

  /** Only a shared class can have a library, which was loaded outside. */
  public static void callingNativeMethod() {
    if (anyIsLoaded && Guards.inside() && !Guest.require().isProcess()) {
      if (isProbing()) {
        throw new UnsatisfiedLinkError(decline("A native method"));
      }
      Refusals.refuse("A native method", CURE);
    }
  }

  public static void foreignFunction() {
    if (Guards.inside()) {
      if (isProbing()) {
        throw new UnsupportedOperationException(decline("A foreign function"));
      }
      Refusals.refuse("A foreign function", CURE);
    }
  }

  /** A handle that is made outside may be called by a host. */
  public static MethodHandle guarded(MethodHandle downcall) throws ReflectiveOperationException {
    return MethodHandles.foldArguments(
        downcall,
        MethodHandles.lookup()
            .findStatic(NativeHooks.class, "foreignFunction", methodType(void.class)));
  }
}

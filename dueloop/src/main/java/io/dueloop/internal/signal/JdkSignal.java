package io.dueloop.internal.signal;

import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Sneaky;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * A {@code sun.misc.Signal}, reached by reflection, since a runtime may lack its module. A handler
 * is a {@code sun.misc.SignalHandler}, here typed as {@code Object}.
 */
final class JdkSignal {
  private static final @Nullable Class<?> SIGNAL = find("sun.misc.Signal");
  private static final @Nullable Class<?> HANDLER = find("sun.misc.SignalHandler");

  final String name;
  final int number;
  private final Class<?> handlerType;
  private final Object signal;

  /**
   * Looks up a name such as "HUP", which the user spelled {@code asGiven}.
   *
   * @throws IllegalArgumentException if the system has no such signal
   * @throws UnsupportedOperationException if the runtime lacks the module
   */
  JdkSignal(String name, String asGiven) {
    if (SIGNAL == null || HANDLER == null) {
      throw new UnsupportedOperationException(
          "Signals need the module jdk.unsupported, which this JVM has not loaded. Add 'requires"
              + " jdk.unsupported;' to your module-info.java, or pass --add-modules jdk.unsupported"
              + " to java or jlink.");
    }
    this.name = name;
    handlerType = HANDLER;
    try {
      signal = SIGNAL.getConstructor(String.class).newInstance(name);
      number = (Integer) SIGNAL.getMethod("getNumber").invoke(signal);
    } catch (ReflectiveOperationException e) {
      if (e.getCause() instanceof IllegalArgumentException) {
        throw new IllegalArgumentException(
            "This system has no signal "
                + Log.quote(asGiven)
                + ". Pass a name such as HUP or TERM.");
      }
      throw unwrap(e);
    }
  }

  private static @Nullable Class<?> find(String className) {
    try {
      return Class.forName(className);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  /** The JVM runs the action on a new thread for each signal. */
  @SuppressWarnings("ReferenceEquality")
  Object newHandler(Runnable action) {
    return Proxy.newProxyInstance(
        handlerType.getClassLoader(),
        new Class<?>[] {handlerType},
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "equals" -> proxy == arguments[0];
              case "hashCode" -> System.identityHashCode(proxy);
              case "toString" -> "Dueloop's handler of SIG" + name;
              default -> {
                action.run();
                yield null;
              }
            });
  }

  /** Returns the handler that it replaced, or null if the JVM or the system refuses. */
  @Nullable Object install(Object handler) {
    try {
      return signal
          .getClass()
          .getMethod("handle", signal.getClass(), handlerType)
          .invoke(null, signal, handler);
    } catch (ReflectiveOperationException e) {
      if (e.getCause() instanceof IllegalArgumentException) {
        return null;
      }
      throw unwrap(e);
    }
  }

  /** Whether the handler stands for ignoring the signal. */
  boolean ignores(Object handler) {
    try {
      return handler.equals(handlerType.getField("SIG_IGN").get(null));
    } catch (ReflectiveOperationException e) {
      throw unwrap(e);
    }
  }

  /** Whether it is the JVM's own handler, which exits. Only the wrapper's text tells. */
  static boolean exitsJvm(Object handler) {
    return handler.toString().startsWith("java.lang.Terminator");
  }

  /** Calls a handler, unless it is native, as the system's default is: Java cannot call those. */
  void call(Object handler) {
    try {
      handlerType.getMethod("handle", signal.getClass()).invoke(handler, signal);
    } catch (ReflectiveOperationException e) {
      if (!(e.getCause() instanceof UnsupportedOperationException)) {
        throw unwrap(e);
      }
    }
  }

  private static RuntimeException unwrap(ReflectiveOperationException e) {
    return e instanceof InvocationTargetException thrown
        ? Sneaky.<RuntimeException>rethrow(thrown.getTargetException())
        : new UnsupportedOperationException("This JVM's sun.misc.Signal cannot be used.", e);
  }
}

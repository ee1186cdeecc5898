package io.dueloop.agent.internal.hook;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The singletons in which Netty and gRPC keep threads. A process has its own with its classes, and
 * each boot of an ordinary host gets its own here. Netty is also told that it has no native code.
 */
public final class LibraryStatics {
  private LibraryStatics() {}

  public static @Nullable Object nettyExecutor(@Nullable Object real) {
    return own(real);
  }

  public static @Nullable Object grpcResources(@Nullable Object real) {
    return own(real, "destroyerFactory");
  }

  /**
   * Whether it is a system property by which Netty, shaded or not, leaves its native code alone.
   * Otherwise it would first copy that to the host's disk, in the one run that initializes it.
   */
  static boolean turnsNativeCodeOff(Object property) {
    return property instanceof String name
        && (name.endsWith("io.netty.transport.noNative")
            || name.endsWith("io.netty.handler.ssl.noOpenSsl"));
  }

  /** Why Netty has no native transport or OpenSSL, which is null if it has. */
  public static @Nullable Throwable whyNotNative(@Nullable Throwable real) {
    return real == null && Guards.inside()
        ? new UnsupportedOperationException(
            "Netty's native code cannot be used in a simulation. Use NIO, and the JDK's TLS.")
        : real;
  }

  /** What a static initializer reads outlives the boot, so that gets the real one. */
  private static @Nullable Object own(@Nullable Object real, String... arguments) {
    Strand strand = Strand.current();
    if (real == null
        || strand == null
        || !Guards.inside()
        || strand.isInitializing()
        || strand.guest.isProcess()) {
      return real;
    }
    return strand.guest.own(real.getClass().getName(), () -> another(real, arguments));
  }

  /** Calls the constructor that takes the values of these fields. */
  private static Object another(Object real, String... fields) {
    Class<?> type = real.getClass();
    try {
      List<Class<?>> types = new ArrayList<>();
      List<Object> values = new ArrayList<>();
      for (String name : fields) {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        types.add(field.getType());
        values.add(field.get(real));
      }
      Constructor<?> constructor = type.getDeclaredConstructor(types.toArray(Class<?>[]::new));
      constructor.setAccessible(true);
      return constructor.newInstance(values.toArray());
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw new UnsupportedOperationException(
          "Ordinary hosts cannot share this release of "
              + type.getName()
              + ". Run the program with sim.process.",
          e);
    }
  }
}

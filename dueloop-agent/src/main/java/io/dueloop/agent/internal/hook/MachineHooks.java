package io.dueloop.agent.internal.hook;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.MemoryUsage;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import jdk.internal.misc.Signal;
import org.jspecify.annotations.Nullable;

/** What a host learns when it asks about its machine: the same in every run, and on every one. */
public final class MachineHooks {
  private MachineHooks() {}

  public static @Nullable Object none() {
    return null;
  }

  public static Optional<?> empty() {
    return Optional.empty();
  }

  public static List<?> emptyList() {
    return new ArrayList<>();
  }

  public static Stream<?> emptyStream() {
    return Stream.empty();
  }

  public static long zero() {
    return 0;
  }

  public static double noLoad() {
    return 0;
  }

  public static Signal.Handler defaultSignalHandler() {
    return Signal.Handler.SIG_DFL;
  }

  public static Optional<ProcessHandle> process(long pid) {
    return Optional.of(ProcessHandle.current()).filter(own -> pid == RuntimeHooks.pid());
  }

  public static ProcessHandle.Info processInfo() {
    return new NoInfo(
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty());
  }

  private record NoInfo(
      Optional<String> command,
      Optional<String> commandLine,
      Optional<String[]> arguments,
      Optional<Instant> startInstant,
      Optional<Duration> totalCpuDuration,
      Optional<String> user)
      implements ProcessHandle.Info {}

  /** As with system properties, any variable can be read by its name, and none is listed. */
  public static Map<String, String> environment() {
    return new AbstractMap<>() {
      @Override
      public @Nullable String get(Object name) {
        return System.getenv((String) name);
      }

      @Override
      public boolean containsKey(Object name) {
        return get(name) != null;
      }

      @Override
      public Set<Entry<String, String>> entrySet() {
        return Set.of();
      }
    };
  }

  public static long uptime() {
    return NANOSECONDS.toMillis(ClockHooks.nanoTime());
  }

  public static long startTime() {
    return ClockHooks.currentTimeMillis() - uptime();
  }

  public static int processors() {
    return RuntimeHooks.processors(Runtime.getRuntime());
  }

  public static long memory() {
    return RuntimeHooks.heap(0);
  }

  public static MemoryUsage memoryUsage() {
    return new MemoryUsage(memory(), memory() - RuntimeHooks.freeHeap(0), memory(), memory());
  }

  public static long mostOpenFiles() {
    return 65_536;
  }

  public static int threadCount() {
    return ThreadHooks.all().length;
  }

  /** Outside too, since the handle may be kept, and reflection keeps its own. */
  public static boolean isClock(Object lookup, Class<?> owner, String name, MethodType type) {
    return owner == System.class
        && ("nanoTime".equals(name) || "currentTimeMillis".equals(name))
        && MethodType.methodType(long.class).equals(type);
  }

  public static MethodHandle clock(Object lookup, Class<?> owner, String name)
      throws ReflectiveOperationException {
    return MethodHandles.lookup()
        .findStatic(ClockHooks.class, name, MethodType.methodType(long.class));
  }

  public static boolean isClockMethod(Object lookup, Method method) {
    return isClock(
        lookup, method.getDeclaringClass(), method.getName(), MethodType.methodType(long.class));
  }

  public static MethodHandle clockOf(Object lookup, Method method)
      throws ReflectiveOperationException {
    return clock(lookup, System.class, method.getName());
  }
}

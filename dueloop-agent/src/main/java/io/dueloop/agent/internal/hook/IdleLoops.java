package io.dueloop.agent.internal.hook;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** Watches loops that call nothing and store nothing, and so can end only by another thread. */
public final class IdleLoops {
  private static final int MOST_TURNS = 100;
  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private IdleLoops() {}

  /** The loop reads these fields: each is a class, a dot and a name, with spaces between them. */
  public static void turn(String fields) {
    Guest guest = Guest.current();
    Strand strand = Strand.current();
    if (guest == null || strand == null || ++strand.idleTurns % MOST_TURNS != 0) {
      return;
    }
    strand.dieIfDoomed();
    ClassLoader loader = STACK.getCallerClass().getClassLoader();
    for (String field : fields.split(" ", -1)) {
      if (!field.isEmpty() && mayBeVolatile(field, loader)) {
        Thread.yield();
        return;
      }
    }
    guest.fail(
        "Thread '" + strand.visible.getName() + "' spins on a plain field",
        new IllegalStateException(
            "Its loop reads "
                + (fields.isEmpty() ? "no field" : "only " + fields.replace(" ", ", "))
                + ", so a JVM may never let it see a change. Use a volatile field, or a latch."));
    strand.doom();
    strand.dieIfDoomed();
  }

  private static boolean mayBeVolatile(String field, @Nullable ClassLoader loader) {
    int dot = field.lastIndexOf('.');
    try {
      Class<?> type = Class.forName(field.substring(0, dot), false, loader);
      for (; type != null; type = type.getSuperclass()) {
        for (Field declared : type.getDeclaredFields()) {
          if (declared.getName().equals(field.substring(dot + 1))) {
            return Modifier.isVolatile(declared.getModifiers());
          }
        }
      }
      return false;
    } catch (ClassNotFoundException | LinkageError unknown) {
      return true;
    }
  }
}

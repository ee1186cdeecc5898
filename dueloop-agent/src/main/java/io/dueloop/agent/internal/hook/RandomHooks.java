package io.dueloop.agent.internal.hook;

import static java.util.Objects.requireNonNull;

import java.security.SecureRandom;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Randomness that the seed decides. */
public final class RandomHooks {
  private static final long SALT = 0x9E3779B9L;
  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private RandomHooks() {}

  /** A class that the runs share is initialized in only one of them, which must shift nothing. */
  private static String purpose(String usual) {
    return requireNonNull(Strand.current()).isInitializing() ? usual + " of initializers" : usual;
  }

  public static AtomicLong seeder(AtomicLong real) {
    Guest guest = Guest.current();
    if (guest == null) {
      return real;
    }
    String purpose = purpose("seeds");
    return guest.own(purpose, () -> new AtomicLong(guest.draw(purpose) | 1));
  }

  public static @Nullable Random generator(@Nullable Random real) {
    Guest guest = Guest.current();
    if (guest == null) {
      return real;
    }
    String purpose = purpose("shared generator");
    return guest.own(purpose, () -> new Random(guest.draw(purpose)));
  }

  /**
   * Each calling class has a sequence of its own. What the JDK sets up at first use then shifts no
   * other's bytes in the one run that happens to be first.
   */
  public static void fill(SecureRandom source, byte[] bytes) {
    Guest guest = Guest.require();
    String caller =
        STACK.walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getDeclaringClass)
                    .filter(
                        type ->
                            type != RandomHooks.class
                                && !RandomGenerator.class.isAssignableFrom(type))
                    .findFirst()
                    .map(Class::getName)
                    .orElse(""));
    new Random(guest.draw(purpose(caller))).nextBytes(bytes);
  }

  public static byte[] seed(SecureRandom source, int size) {
    byte[] bytes = new byte[size];
    fill(source, bytes);
    return bytes;
  }

  public static long salt(long real) {
    return Guards.inside() ? SALT : real;
  }

  public static boolean reversed(boolean real) {
    return real && !Guards.inside();
  }
}

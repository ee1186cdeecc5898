package io.dueloop.sim.internal.disk;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes the names of temporary files repeat. The JDK puts a secure random number in such a name and
 * has no hook for that, but it asks the directory's file system to parse it. There, the number
 * gives way to a count.
 */
final class TempNames {
  /** The last long run of digits. A random long is shorter once in 18 billion. */
  private static final Pattern RANDOM_NUMBER = Pattern.compile("[0-9]{10,}+(?!.*[0-9]{10})");

  private static final int FRAMES_SEARCHED = 5;

  private long count;

  /** Any other name stays as it is. */
  String repeatable(String name) {
    Matcher number = RANDOM_NUMBER.matcher(name);
    return number.find() && isFromTheJdk() ? number.replaceFirst(Long.toString(++count)) : name;
  }

  private static boolean isFromTheJdk() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(FRAMES_SEARCHED)
                    .anyMatch(
                        frame -> frame.getClassName().equals("java.nio.file.TempFileHelper")));
  }
}

package io.dueloop.process;

import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Require;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the loop needs of a {@link ProcessBuilder}. */
final class Commands {
  /** Two sets of this kind compare their bytes, where two maps would encode each name. */
  private static final Set<Map.Entry<String, String>> INHERITED =
      new ProcessBuilder().environment().entrySet();

  private Commands() {}

  /** A copy for the thread that starts the child, so that the caller may go on changing its own. */
  static ProcessBuilder copyOf(ProcessBuilder command) {
    List<String> words = new ArrayList<>(Require.given(command, "command").command());
    if (words.isEmpty()) {
      throw new IllegalArgumentException(
          "The command is empty. Give the ProcessBuilder a program.");
    }
    words.forEach(word -> Require.given(word, "word of the command"));
    ProcessBuilder copy =
        new ProcessBuilder(words)
            .directory(command.directory())
            .redirectInput(command.redirectInput())
            .redirectOutput(command.redirectOutput())
            .redirectError(command.redirectError())
            .redirectErrorStream(command.redirectErrorStream());
    if (INHERITED.equals(command.environment().entrySet())) {
      return copy;
    }
    // An inherited variable stays untouched, since its bytes may not survive decoding.
    Map<String, String> missing = new HashMap<>(command.environment());
    copy.environment()
        .entrySet()
        .removeIf(inherited -> !missing.remove(inherited.getKey(), inherited.getValue()));
    copy.environment().putAll(missing);
    return copy;
  }

  /** The program, for messages. Its arguments may hold secrets. */
  static String nameOf(ProcessBuilder command) {
    return Log.quote(command.command().get(0));
  }

  static boolean hasInputPipe(ProcessBuilder command) {
    return isPipe(command.redirectInput());
  }

  static boolean isPipe(ProcessBuilder.Redirect redirect) {
    return redirect.type() == ProcessBuilder.Redirect.Type.PIPE;
  }
}

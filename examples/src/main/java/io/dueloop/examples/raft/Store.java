package io.dueloop.examples.raft;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The keys and values that the committed entries add up to. A write names its client's session and
 * its number in that session, so that one that is sent again takes effect only once.
 */
final class Store {
  static final Pattern READ = Pattern.compile("get \\S+");
  static final Pattern WRITE = Pattern.compile("\\S+ [0-9]{1,18} (set \\S+ .+|incr \\S+)");

  /** The command that changes nothing. */
  static final String NO_OP = "no-op";

  private static final Pattern NUMBER = Pattern.compile("-?[0-9]{1,18}");

  private record LastWrite(long number, String reply) {}

  private final Map<String, String> values = new HashMap<>();
  private final Map<String, LastWrite> sessions = new HashMap<>();

  String get(String key) {
    String value = values.get(key);
    return value == null ? "none" : "ok " + value;
  }

  /** Returns the reply. The command is {@link #NO_OP} or matches {@link #WRITE}. */
  String apply(String command) {
    if (command.equals(NO_OP)) {
      return "ok";
    }
    String[] words = command.split(" ", 5);
    long number = Long.parseLong(words[1]);
    LastWrite last = sessions.get(words[0]);
    if (last != null && number <= last.number()) {
      return number == last.number() ? last.reply() : "error The session has made a later write.";
    }
    String reply = words[2].equals("set") ? set(words[3], words[4]) : increment(words[3]);
    sessions.put(words[0], new LastWrite(number, reply));
    return reply;
  }

  private String set(String key, String value) {
    values.put(key, value);
    return "ok";
  }

  private String increment(String key) {
    String value = values.getOrDefault(key, "0");
    if (!NUMBER.matcher(value).matches()) {
      return "error The value is not a number of at most 18 digits.";
    }
    values.put(key, Long.toString(Long.parseLong(value) + 1));
    return get(key);
  }
}

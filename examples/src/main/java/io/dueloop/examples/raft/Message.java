package io.dueloop.examples.raft;

import static java.lang.Boolean.parseBoolean;
import static java.lang.Integer.parseInt;
import static java.lang.Long.parseLong;

import org.jspecify.annotations.Nullable;

/**
 * What nodes tell each other. Each is one datagram of text, which may be lost, late or repeated.
 */
sealed interface Message {
  /** The sender's term. */
  int term();

  String text();

  record AskVote(int term, int lastIndex, int lastTerm) implements Message {
    @Override
    public String text() {
      return "ask-vote " + term + " " + lastIndex + " " + lastTerm;
    }
  }

  record Vote(int term, boolean granted) implements Message {
    @Override
    public String text() {
      return "vote " + term + " " + granted;
    }
  }

  /** The entry that follows {@code prevIndex}. With none, it is only a heartbeat. */
  record Append(
      int term, long round, int prevIndex, int prevTerm, int commit, @Nullable Entry entry)
      implements Message {
    @Override
    public String text() {
      String head =
          "append " + term + " " + round + " " + prevIndex + " " + prevTerm + " " + commit;
      return entry == null ? head : head + " " + entry.term() + " " + entry.command();
    }
  }

  /** The sender's log matches the leader's up to {@code index}, or else at most up to there. */
  record Appended(int term, long round, boolean matches, int index) implements Message {
    @Override
    public String text() {
      return "appended " + term + " " + round + " " + matches + " " + index;
    }
  }

  static Message parse(String text) {
    String[] words = text.split(" ", 8);
    return switch (words[0]) {
      case "ask-vote" -> new AskVote(parseInt(words[1]), parseInt(words[2]), parseInt(words[3]));
      case "vote" -> new Vote(parseInt(words[1]), parseBoolean(words[2]));
      case "append" ->
          new Append(
              parseInt(words[1]),
              parseLong(words[2]),
              parseInt(words[3]),
              parseInt(words[4]),
              parseInt(words[5]),
              words.length == 8 ? new Entry(parseInt(words[6]), words[7]) : null);
      case "appended" ->
          new Appended(
              parseInt(words[1]), parseLong(words[2]), parseBoolean(words[3]), parseInt(words[4]));
      default -> throw new IllegalArgumentException("A peer sent an unknown message: " + words[0]);
    };
  }
}

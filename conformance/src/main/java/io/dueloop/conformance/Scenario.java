package io.dueloop.conformance;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.dueloop.TaskThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A program, and the trace that asyncio gave for it. */
record Scenario(String name, List<Op> program, List<Entry> trace) {
  static Scenario parse(String line) {
    JsonObject json = JsonParser.parseString(line).getAsJsonObject();
    for (String key : List.of("name", "program", "trace")) {
      if (!json.has(key)) {
        throw new IllegalArgumentException("it has no \"" + key + "\"; record it with record.py");
      }
    }
    List<Entry> trace = new ArrayList<>();
    for (JsonElement element : json.getAsJsonArray("trace")) {
      JsonArray entry = element.getAsJsonArray();
      trace.add(new Entry(entry.get(0).getAsLong(), entry.get(1).getAsString()));
    }
    return new Scenario(json.get("name").getAsString(), Op.listOf(json.get("program")), trace);
  }

  /** Runs the program, and describes the first entry that differs, if one does. */
  Optional<String> replay(TaskThreads threads) {
    List<Entry> ours = Interpreter.run(program, threads);
    for (int index = 0; index < Math.max(ours.size(), trace.size()); index++) {
      if (!at(ours, index).equals(at(trace, index))) {
        return Optional.of(
            "entry " + index + " is " + at(ours, index) + ", asyncio gives " + at(trace, index));
      }
    }
    return Optional.empty();
  }

  private static String at(List<Entry> entries, int index) {
    return index < entries.size() ? entries.get(index).toString() : "the end";
  }
}

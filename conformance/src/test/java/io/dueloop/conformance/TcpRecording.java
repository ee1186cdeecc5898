package io.dueloop.conformance;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;

/**
 * One scenario, and what Linux made of it: a line of the format that {@code tcp/README.md} defines.
 * Times are milliseconds since the scenario began.
 *
 * @param faultLength null if the fault never ends
 */
record TcpRecording(
    String name,
    String faultKind,
    long faultAt,
    Long faultLength,
    long until,
    List<JsonArray> clientOps,
    List<JsonArray> serverOps,
    Events onLinux) {
  private static final int FORMAT = 1;

  /** How and when an op ended. */
  record Event(long time, String op, String outcome) {
    static final String PENDING = "pending";

    boolean isPending() {
      return outcome.equals(PENDING);
    }

    @Override
    public String toString() {
      return op + " " + outcome + (isPending() ? "" : " at " + time);
    }
  }

  /** The events of one run, by host. */
  record Events(List<Event> client, List<Event> server) {}

  static TcpRecording parse(String line) {
    JsonObject json = JsonParser.parseString(line).getAsJsonObject();
    if (json.get("format").getAsInt() != FORMAT) {
      throw new IllegalArgumentException(
          "The recording has format " + json.get("format") + ", and only " + FORMAT + " is known.");
    }
    JsonObject fault = json.getAsJsonObject("fault");
    JsonObject events = json.getAsJsonObject("events");
    return new TcpRecording(
        json.get("name").getAsString(),
        fault.get("kind").getAsString(),
        fault.get("at").getAsLong(),
        fault.get("length").isJsonNull() ? null : fault.get("length").getAsLong(),
        json.get("until").getAsLong(),
        rows(json.get("client")),
        rows(json.get("server")),
        new Events(events(events.get("client")), events(events.get("server"))));
  }

  private static List<JsonArray> rows(JsonElement table) {
    return table.getAsJsonArray().asList().stream().map(JsonElement::getAsJsonArray).toList();
  }

  private static List<Event> events(JsonElement table) {
    return rows(table).stream()
        .map(r -> new Event(r.get(0).getAsLong(), r.get(1).getAsString(), r.get(2).getAsString()))
        .toList();
  }

  @Override
  public String toString() {
    return name;
  }
}

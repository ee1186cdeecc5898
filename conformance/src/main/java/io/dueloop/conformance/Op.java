package io.dueloop.conformance;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import java.time.Duration;
import java.util.List;

/** One op of a program: its name, and then its operands, which are numbered from 1. */
record Op(JsonArray json) {
  static List<Op> listOf(JsonElement body) {
    return body.getAsJsonArray().asList().stream().map(op -> new Op(op.getAsJsonArray())).toList();
  }

  String name() {
    return text(0);
  }

  String text(int index) {
    return json.get(index).getAsString();
  }

  long number(int index) {
    return json.get(index).getAsLong();
  }

  /** Null stands for no limit. */
  Duration millis(int index) {
    return json.get(index).isJsonNull()
        ? Duration.ofNanos(Long.MAX_VALUE)
        : Duration.ofMillis(number(index));
  }

  boolean flag(int index) {
    return json.get(index).getAsBoolean();
  }

  List<String> names(int index) {
    return json.get(index).getAsJsonArray().asList().stream()
        .map(JsonElement::getAsString)
        .toList();
  }

  boolean startsWithName() {
    return json.size() > 1
        && json.get(1).isJsonPrimitive()
        && json.get(1).getAsJsonPrimitive().isString();
  }

  List<Op> body(int index) {
    return listOf(json.get(index));
  }

  IllegalArgumentException misplaced() {
    return new IllegalArgumentException("unknown or misplaced op " + json);
  }
}

package io.dueloop.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;

/** Puts the timeline's page together. Users' text gets in only as JSON, and is shown as text. */
final class Page {
  private Page() {}

  static void write(Recording recording, Writer out) throws IOException {
    for (String line : resource("page.html").lines().toList()) {
      switch (line.strip()) {
        case "<!-- style -->" -> out.write("<style>" + resource("page.css") + "</style>");
        case "<!-- trace -->" -> {
          out.write("<script id=\"trace\" type=\"application/json\">");
          new TraceJson(out).write(recording, false);
          out.write("</script>");
        }
        case "<!-- script -->" ->
            out.write(
                "<script type=\"module\">"
                    + resource("model.js")
                    + resource("chart.js")
                    + resource("page.js")
                    + "</script>");
        default -> out.write(line);
      }
      out.write('\n');
    }
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(Page.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}

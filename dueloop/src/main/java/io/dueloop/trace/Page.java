package io.dueloop.trace;

import io.dueloop.internal.page.PageTemplate;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** Puts the timeline's page together. Users' text gets in only as JSON, and is shown as text. */
final class Page {
  private static final PageTemplate TEMPLATE =
      new PageTemplate(
          name -> Page.class.getResourceAsStream(name),
          List.of("model.js", "incidents.js", "tasks.js", "words.js", "chart.js", "page.js"));

  private Page() {}

  static void write(Recording recording, Writer out) throws IOException {
    TEMPLATE.write(out, () -> new TraceJson(out).write(recording, false));
  }
}

package io.dueloop.internal.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Joins a {@code page.html}, its {@code page.css}, its scripts and its data into one file, each
 * after the style and the scripts that all pages share. Users' text gets in only as JSON.
 *
 * @param resources opens the page's own files, which only code in their module can do
 */
public record PageTemplate(
    Function<String, @Nullable InputStream> resources, List<String> scripts) {
  private static final List<String> SHARED_SCRIPTS = List.of("text.js", "plot.js", "controls.js");

  /** Writes JSON, in which each string has been through {@link Json#quote}. */
  public interface Data {
    void write() throws IOException;
  }

  public void write(Writer out, Data data) throws IOException {
    for (String line : own("page.html").lines().toList()) {
      switch (line.strip()) {
        case "<!-- style -->" ->
            out.write("<style>" + shared("plot.css") + own("page.css") + "</style>");
        case "<!-- data -->" -> {
          out.write("<script id=\"data\" type=\"application/json\">");
          data.write();
          out.write("</script>");
        }
        case "<!-- script -->" -> writeScripts(out);
        default -> out.write(line);
      }
      out.write('\n');
    }
  }

  private void writeScripts(Writer out) throws IOException {
    out.write("<script type=\"module\">");
    for (String name : SHARED_SCRIPTS) {
      out.write(shared(name));
    }
    for (String name : scripts) {
      out.write(own(name));
    }
    out.write("</script>");
  }

  private String own(String name) throws IOException {
    return read(resources.apply(name), name);
  }

  private static String shared(String name) throws IOException {
    return read(PageTemplate.class.getResourceAsStream(name), name);
  }

  private static String read(@Nullable InputStream resource, String name) throws IOException {
    try (InputStream in = requireNonNull(resource, name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}

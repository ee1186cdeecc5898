package io.dueloop.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Uses a page in the browser that {@code -Dchromium=COMMAND} names. */
public final class Browser {
  private static final String DRIVER =
      """
      <script>
      const said = [], say = (text) => said.push(String(text).replace(/\\s+/g, " ").trim());
      const $ = (css) => document.querySelector(css), all = (css) => [...document.querySelectorAll(css)];
      HELPERS
      onerror = say;
      onload = () => {
        try { STEPS } catch (error) { say(error); }
        document.documentElement.textContent = "SAID" + encodeURIComponent(said.join("\\n")) + "SAID";
      };
      </script>
      """;

  private Browser() {}

  /**
   * Appends a script to the page and opens it, in a window 1,366 pixels wide.
   *
   * @param helpers JavaScript that defines what the steps can call, besides say(), $() and all()
   * @param steps JavaScript that runs once the page has loaded
   * @return what the steps pass to say(), and any error of the page
   */
  public static List<String> use(Path page, int height, String helpers, String steps)
      throws Exception {
    Files.writeString(
        page,
        DRIVER.replace("HELPERS", helpers).replace("STEPS", steps),
        StandardOpenOption.APPEND);
    Path dom = page.resolveSibling("dom.html");
    String flags =
        "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
            + " --disable-background-networking --disable-component-update --window-size=1366,"
            + height;
    ProcessBuilder builder = new ProcessBuilder(System.getProperty("chromium"));
    builder.command().addAll(List.of(flags.split(" ")));
    builder
        .command()
        .addAll(
            List.of("--user-data-dir=" + page.resolveSibling("profile"), page.toUri().toString()));
    Process browser =
        builder.redirectOutput(dom.toFile()).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    try {
      assertThat(browser.waitFor(90, SECONDS)).isTrue();
    } finally {
      browser.destroyForcibly();
    }
    return URLDecoder.decode(Files.readString(dom).split("SAID", -1)[1], UTF_8).lines().toList();
  }
}

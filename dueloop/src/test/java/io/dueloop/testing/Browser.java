package io.dueloop.testing;

import static java.lang.ProcessBuilder.Redirect.DISCARD;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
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
      const run = () => {
        try { STEPS } catch (error) { say(error); }
        return "SAID" + encodeURIComponent(said.join("\\n")) + "SAID";
      };
      START
      </script>
      """;

  private static final String LEAVE_AND_COME_BACK =
      """
      addEventListener("pageshow", () => setTimeout(() => {
        if (history.state) {
          console.log(run());
        } else {
          BEFORE
          history.replaceState("has left", "");
          location.href = "away.html";
        }
      }));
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
    append(
        page, helpers, steps, "onload = () => { document.documentElement.textContent = run(); };");
    Path dom = page.resolveSibling("dom.html");
    Process browser =
        command(page, height, "--dump-dom")
            .redirectOutput(dom.toFile())
            .redirectError(DISCARD)
            .start();
    try {
      assertThat(browser.waitFor(90, SECONDS)).isTrue();
    } finally {
      browser.destroyForcibly();
    }
    return saidIn(Files.readString(dom));
  }

  /**
   * As {@link #use}, but first runs {@code before}, leaves the page, and comes Back, which loads it
   * anew.
   */
  public static List<String> useAfterBack(
      Path page, int height, String helpers, String before, String steps) throws Exception {
    Files.writeString(
        page.resolveSibling("away.html"),
        "<script>onload = () => setTimeout(() => history.back());</script>");
    append(page, helpers, steps, LEAVE_AND_COME_BACK.replace("BEFORE", before));
    // A dump of the DOM does not outlast a navigation, so the page answers on the console.
    Path log = page.resolveSibling("console.log");
    Process browser =
        command(page, height, "--enable-logging=stderr --disable-features=BackForwardCache")
            .redirectOutput(DISCARD)
            .redirectError(log.toFile())
            .start();
    try {
      while (Files.readString(log, ISO_8859_1).split("SAID", -1).length < 3) {
        assertThat(browser.waitFor(100, MILLISECONDS)).as("the browser has ended").isFalse();
      }
      browser.destroy();
      assertThat(browser.waitFor(30, SECONDS)).isTrue();
    } finally {
      browser.destroyForcibly();
    }
    return saidIn(Files.readString(log, ISO_8859_1));
  }

  private static void append(Path page, String helpers, String steps, String start)
      throws IOException {
    Files.writeString(
        page,
        DRIVER.replace("START", start).replace("HELPERS", helpers).replace("STEPS", steps),
        StandardOpenOption.APPEND);
  }

  private static ProcessBuilder command(Path page, int height, String moreFlags) {
    String flags =
        "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync"
            + " --disable-background-networking --disable-component-update --window-size=1366,"
            + height;
    ProcessBuilder builder = new ProcessBuilder(System.getProperty("chromium"));
    builder.command().addAll(List.of((flags + " " + moreFlags).split(" ")));
    builder.command().add("--user-data-dir=" + page.resolveSibling("profile"));
    builder.command().add(page.toUri().toString());
    return builder;
  }

  private static List<String> saidIn(String output) {
    return URLDecoder.decode(output.split("SAID", -1)[1], UTF_8).lines().toList();
  }
}

package io.dueloop.trace;

import io.dueloop.testing.Browser;
import java.nio.file.Path;
import java.util.List;

/** Uses a timeline's page in a browser. */
final class PageDriver {
  /** What the steps can call. {@code labels} has the place of each text now on the canvas. */
  private static final String HELPERS =
      """
      const text = (css) => all(css).forEach((each) => say(each.checkVisibility() ? each.innerText : "hidden"));
      const canvas = $("canvas"), pen = canvas.getContext("2d"), labels = [];
      pen.fillText = (text, x, y) => labels.push({ text, x, y });
      pen.scale = () => { labels.length = 0; };
      const label = (part) => labels.find(({ text }) => text.includes(part));
      const taskRows = () => labels.filter(({ x }) => x === 26).map(({ text }) => text);
      const fire = (Type, name, { x, y }, more) => {
        const { left, top } = canvas.getBoundingClientRect();
        return canvas.dispatchEvent(new Type(name, { clientX: left + x, clientY: top + y, cancelable: true, ...more }));
      };
      const pointAt = (place) => { fire(PointerEvent, "pointermove", place); text("#tooltip"); };
      const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      const search = (query) => {
        press("/");
        document.activeElement.value = query;
        document.activeElement.dispatchEvent(new Event("input"));
      };
      // How many pixels of the loop's row have the colour, between two places.
      const pixels = (colour, from = 0, to = canvas.width) => {
        const rgb = getComputedStyle(canvas).getPropertyValue(colour).match(/\\w\\w/g).map((hex) => parseInt(hex, 16));
        const { data } = pen.getImageData(from, label("Loop").y - 20, to - from, 36);
        let sum = 0;
        for (let i = 0; i < data.length; i += 4) {
          sum += rgb.every((c, k) => Math.abs(data[i + k] - c) < 6) ? data[i + 3] / 255 : 0;
        }
        return sum;
      };
      """;

  private PageDriver() {}

  /** Returns what the steps, which are JavaScript, pass to say(), and any error of the page. */
  static List<String> use(Path page, String steps) throws Exception {
    return Browser.use(page, 625, HELPERS, steps);
  }

  static List<String> useAfterBack(Path page, String before, String steps) throws Exception {
    return Browser.useAfterBack(page, 625, HELPERS, before, steps);
  }
}

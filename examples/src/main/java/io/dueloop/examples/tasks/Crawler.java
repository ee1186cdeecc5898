package io.dueloop.examples.tasks;

import io.dueloop.examples.CommandLine;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.net.Server;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Crawls one site with a task for each page: a few requests at a time, each under a time-out, and
 * retries with back-off. The tasks share plain collections, since only one of them runs at a time.
 */
final class Crawler {
  private static final int CONCURRENCY = 3;
  private static final int ATTEMPTS = 4;
  private static final Duration TIME_LIMIT = Duration.ofSeconds(2);
  private static final Duration FIRST_BACK_OFF = Duration.ofMillis(250);
  private static final Pattern LINK = Pattern.compile("href=\"([^\"#]+)");

  record Page(int status, String html) {}

  /** Makes one request, and suspends until it is answered. Tests put a fake site here. */
  interface Fetcher {
    Page fetch(URI uri) throws Exception;
  }

  private final URI home;
  private final Fetcher fetcher;
  private final AsyncSemaphore slots = new AsyncSemaphore(CONCURRENCY);
  private final Set<URI> seen = new HashSet<>();
  private final SortedMap<URI, String> outcomes = new TreeMap<>();

  private Crawler(URI home, Fetcher fetcher) {
    this.home = home;
    this.fetcher = fetcher;
  }

  public static void main(String[] args) {
    FlakySite flaky = new FlakySite();
    CommandLine.run(
        () -> {
          try (Server site = flaky.listen();
              AsyncHttpClient client = AsyncHttpClient.create()) {
            crawl(URI.create("http://127.0.0.1:" + site.port() + "/"), uri -> get(client, uri))
                .forEach((uri, outcome) -> System.out.printf("%-10s %s%n", uri.getPath(), outcome));
          }
        });
  }

  /** Cancelling the task, as a time-out does, ends the request. */
  private static Page get(AsyncHttpClient client, URI uri) throws IOException {
    try (Response response = client.handle(Request.get(uri.toString()))) {
      return new Page(response.status(), response.text());
    }
  }

  /** Suspends until every page that links lead to has an outcome. Cancelling stops them all. */
  static SortedMap<URI, String> crawl(URI home, Fetcher fetcher) {
    Crawler crawler = new Crawler(home, fetcher);
    TaskGroup.run(group -> crawler.follow(group, home));
    return crawler.outcomes;
  }

  private void follow(TaskGroup group, URI uri) {
    boolean sameSite =
        Objects.equals(uri.getScheme(), home.getScheme())
            && Objects.equals(uri.getAuthority(), home.getAuthority());
    if (sameSite && seen.add(uri)) {
      group.spawn(uri.toString(), () -> outcomes.put(uri, visit(group, uri)));
    }
  }

  /** Returns the page's outcome. Any exception but those caught here ends the whole crawl. */
  private String visit(TaskGroup group, URI uri) throws Exception {
    for (int attempt = 1; ; attempt++) {
      String problem;
      try {
        // The time limit starts once there is a slot, and the back-off below holds none.
        Page page = slots.withPermit(() -> Async.timeout(TIME_LIMIT, () -> fetcher.fetch(uri)));
        if (page.status() == 200) {
          followLinks(group, uri, page);
        }
        if (page.status() < 500) {
          return page.status() + " on attempt " + attempt;
        }
        problem = "status " + page.status();
      } catch (TimeoutException e) {
        problem = "timed out";
      } catch (IOException e) {
        problem = e.toString();
      }
      if (attempt == ATTEMPTS) {
        return "gave up after " + attempt + " attempts: " + problem;
      }
      Async.sleep(FIRST_BACK_OFF.multipliedBy(1L << (attempt - 1)));
    }
  }

  private void followLinks(TaskGroup group, URI base, Page page) {
    for (Matcher link = LINK.matcher(page.html()); link.find(); ) {
      try {
        follow(group, base.resolve(new URI(link.group(1))));
      } catch (URISyntaxException e) {
        // A malformed link leads nowhere, and must not end the crawl.
      }
    }
  }
}

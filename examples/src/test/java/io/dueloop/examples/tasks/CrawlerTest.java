package io.dueloop.examples.tasks;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.examples.tasks.Crawler.Fetcher;
import io.dueloop.examples.tasks.Crawler.Page;
import io.dueloop.junit.LoopTest;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroupException;
import io.dueloop.testing.ChildJvm;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class CrawlerTest {
  private static final URI HOME = URI.create("http://site.invalid/");

  /** Each request, as its time in milliseconds and its path. */
  private final List<String> requests = new ArrayList<>();

  @LoopTest
  void threeRequestsRunAtATimeAndWaitingForASlotIsNotTimed() {
    Map<URI, String> outcomes =
        crawl(homeLinkingTo(uri -> pageAfter(Duration.ofMillis(1500)), "a", "b", "c", "d", "e"));
    assertThat(requests).containsExactly("0 /", "0 /a", "0 /b", "0 /c", "1500 /d", "1500 /e");
    assertThat(outcomes.values()).hasSize(6).containsOnly("200 on attempt 1");
  }

  @LoopTest
  void aSilentPageIsRetriedWithDoublingPausesAndThenGivenUp() {
    assertThat(crawl(uri -> pageAfter(Duration.ofHours(1))))
        .containsEntry(HOME, "gave up after 4 attempts: timed out");
    assertThat(requests).containsExactly("0 /", "2250 /", "4750 /", "7750 /");
  }

  @LoopTest
  void ioErrorsAndServerErrorsAreRetriedButAMissingPageIsNot() {
    Fetcher site =
        uri ->
            switch (requests.size()) {
              case 1 -> throw new IOException("Connection reset");
              case 2 -> new Page(503, "");
              default -> new Page(404, "<a href=\"/help\">");
            };
    assertThat(crawl(site)).containsExactly(Map.entry(HOME, "404 on attempt 3"));
  }

  @LoopTest
  void aPageThatBacksOffLeavesItsSlotToAnother() {
    crawl(homeLinkingTo(uri -> new Page(503, ""), "a", "b", "c", "d"));
    assertThat(requests).startsWith("0 /", "0 /a", "0 /b", "0 /c", "0 /d", "250 /a");
  }

  @LoopTest
  void repeatedForeignAndMalformedLinksAreSkipped() {
    crawl(uri -> page("/", "a", "/a#top", "http://other.invalid/b", "mailto:c", "d d"));
    assertThat(requests).containsExactly("0 /", "0 /a");
  }

  @LoopTest
  void aBugInOnePageCancelsTheOthersAtOnce() {
    RuntimeException bug = new IllegalArgumentException("bug");
    Fetcher pages =
        uri -> {
          if (uri.getPath().equals("/bad")) {
            throw bug;
          }
          return pageAfter(Duration.ofSeconds(1));
        };
    assertThatThrownBy(() -> crawl(homeLinkingTo(pages, "slow", "bad")))
        .isInstanceOf(TaskGroupException.class)
        .hasCause(bug);
    assertThat(EventLoop.current().time()).isZero();
  }

  @LoopTest
  void cancellingTheCrawlIsNotTakenForAPagesTimeOut() {
    Fetcher site = homeLinkingTo(uri -> pageAfter(Duration.ofHours(1)), "a");
    assertThatThrownBy(() -> Async.timeout(Duration.ofSeconds(1), () -> crawl(site)))
        .isInstanceOf(TimeoutException.class);
    Async.sleep(Duration.ofHours(1));
    assertThat(requests).containsExactly("0 /", "0 /a");
  }

  @Test
  @Tag("slow")
  void overHttpItGetsPastTheFaultsOfTheLoopbackSite() throws Exception {
    assertThat(ChildJvm.run(Crawler.class))
        .containsPattern("/archive +200")
        .containsPattern("/broken +gave up after 4 attempts")
        .containsPattern("/busy +200 on attempt [2-4]")
        .containsPattern("/missing +404")
        .containsPattern("/stuck +200 on attempt [2-4]");
  }

  private Map<URI, String> crawl(Fetcher site) {
    return Crawler.crawl(
        HOME,
        uri -> {
          requests.add(EventLoop.current().time() / 1_000_000 + " " + uri.getPath());
          return site.fetch(uri);
        });
  }

  private static Fetcher homeLinkingTo(Fetcher otherPages, String... links) {
    return uri -> uri.equals(HOME) ? page(links) : otherPages.fetch(uri);
  }

  private static Page pageAfter(Duration delay) {
    Async.sleep(delay);
    return page();
  }

  private static Page page(String... links) {
    return new Page(200, Stream.of(links).map(to -> "<a href=\"" + to + "\">").collect(joining()));
  }
}

package io.dueloop.http.client;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Request;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientRedirectTest extends ClientFixture {
  /** Redirects the first request, and describes later ones. */
  private Script redirecting(int status, String location) {
    return peer -> {
      String body = peer.body();
      if (requests.size() == 1) {
        peer.reply(status, "moved", "Location: " + location);
      } else {
        peer.reply(200, peer.method() + "|" + peer.header("Content-Type") + "|" + body);
      }
    };
  }

  @ParameterizedTest
  @CsvSource({
    "301,POST,GET|-|",
    "302,POST,GET|-|",
    "303,PUT,GET|-|",
    "301,PUT,PUT|a/b|x",
    "307,POST,POST|a/b|x",
    "308,POST,POST|a/b|x",
    "300,POST,moved"
  })
  void statusDecidesTheMethodAndTheBody(int status, String method, String expected) {
    run(
        redirecting(status, "/next"),
        client -> {
          Request request = Request.of(method, URL).withHeader("Content-Type", "a/b").withBody("x");
          assertEquals(expected, client.handle(request).text());
          assertEquals(1, accepted);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "g,/b/c/g",
    "./g/,/b/c/g/",
    "/g,/g",
    "//server:81/g,/g",
    "?y,/b/c/d?y",
    "g?y/../z#s,/b/c/g?y/../z",
    "#s,/b/c/d?q",
    "..,/b/",
    "../../../g,/g",
    "HTTP://SERVER,/",
    "/a b|\u00c3\u00a9,/a%20b%7C%C3%A9",
    "g?u=http://x/,/b/c/g?u=http://x/"
  })
  void locationIsResolvedAgainstTheRequest(String location, String path) {
    run(
        redirecting(302, location),
        client -> {
          get(client, "/b/c/d?q");
          assertEquals("GET " + path, requests.get(1));
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"file:///etc", "ws://server/", "http://", "/%zz", "http://me@server/"})
  void locationThatIsNoUrlOfHttpFails(String location) {
    run(
        redirecting(302, location),
        client -> assertFails("cannot be followed", () -> get(client, "/")));
  }

  @Test
  void credentialsAndHostStayWithTheirOrigin() {
    List<String> seen = new ArrayList<>();
    List<String> hops = List.of("/same", URL + ":81/other", URL + "/back");
    run(
        peer -> {
          seen.add(
              String.join(
                  " ",
                  peer.header("Authorization"),
                  peer.header("Cookie"),
                  peer.header("Host"),
                  peer.header("Mine")));
          int hop = requests.size() - 1;
          peer.reply(hop < hops.size() ? 307 : 200, "", "Location: " + hops.get(hop % hops.size()));
        },
        client -> {
          seen.clear();
          client.handle(
              Request.get(URL)
                  .withHeader("authorization", "a")
                  .withHeader("Cookie", "c")
                  .withHeader("Host", "h")
                  .withHeader("Mine", "m"));
          assertEquals(List.of("a c h m", "a c h m", "- - server:81 m", "- - server m"), seen);
        });
  }

  @Test
  void redirectThatNeedsAStreamedBodyAgainIsReturned() {
    run(
        redirecting(307, "/next"),
        client ->
            assertEquals(
                "moved",
                client.handle(Request.of("PUT", URL).withBody(out -> out.write("x"))).text()));
  }

  @Test
  void tenRedirectsAreFollowedAndNoMore() {
    run(
        peer -> peer.reply(302, "", "Location: /again"),
        client -> {
          assertFails("withMaxRedirects", () -> get(client, "/"));
          assertEquals(11, requests.size());
          try (AsyncHttpClient none = AsyncHttpClient.create(options.withMaxRedirects(0))) {
            assertEquals(302, get(none, "/").status());
          }
        });
  }
}

package io.dueloop.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouterTest extends ServerFixture {
  private final Router routes = new Router();

  private static Handler says(String text) {
    return request -> Response.text(text);
  }

  private static Handler gives(String parameter) {
    return request -> Response.text(request.param(parameter));
  }

  private String get(String url) throws Exception {
    return routes.handle(Request.get(url)).text();
  }

  @Test
  void aLiteralBeatsAParameterWhichBeatsTheRest() throws Exception {
    routes
        .get("/a/{*rest}", says("rest"))
        .get("/a/{x}", says("parameter"))
        .get("/a/b", says("literal"))
        .get("/a/{x}/c", says("deeper"))
        .get("/", says("root"));
    assertThat(get("/a/b")).isEqualTo("literal");
    assertThat(get("/a/%62")).isEqualTo("literal");
    assertThat(get("/a/z")).isEqualTo("parameter");
    assertThat(get("/a/b/c")).isEqualTo("deeper");
    assertThat(get("/a/b/d")).isEqualTo("rest");
    assertThat(get("/a/")).isEqualTo("rest");
    assertThat(get("http://h")).isEqualTo("root");
    assertThat(routes.handle(Request.get("/a")).status()).isEqualTo(404);
    assertThat(routes.handle(Request.of("OPTIONS", "*")).status()).isEqualTo(404);
  }

  @Test
  void anotherMethodGets405WithAllThatWouldMatch() throws Exception {
    routes
        .get("/u/{id}", gives("id"))
        .post("/u/new", says("post"))
        .put("/u/{key}", gives("key"))
        .patch("/u/{*rest}", says("patch"))
        .delete("/other", says("delete"));
    Response response = routes.handle(Request.of("DELETE", "/u/new"));
    assertThat(response.status()).isEqualTo(405);
    assertThat(response.header("Allow")).isEqualTo("GET, HEAD, PATCH, POST, PUT");
    assertThat(get("/u/new")).isEqualTo("new");
    assertThat(routes.handle(Request.of("PUT", "/u/7")).text()).isEqualTo("7");
  }

  @Test
  void headFallsBackToGet() throws Exception {
    routes.get("/a", says("get")).get("/b", says("get")).route("HEAD", "/b", says("head"));
    assertThat(routes.handle(Request.of("HEAD", "/a")).text()).isEqualTo("get");
    assertThat(routes.handle(Request.of("HEAD", "/b")).text()).isEqualTo("head");
  }

  @Test
  void parametersAreDecodedOnceAndAPlusIsASpaceOnlyInTheQuery() throws Exception {
    routes
        .get("/f/{name}", gives("name"))
        .get("/q", request -> Response.text("" + request.query("q")));
    inTask(
        () -> {
          Peer peer = serve(routes);
          assertThat(peer.ask("GET /f/a+b%20c%2Bd").body()).isEqualTo("a+b c+d");
          assertThat(peer.ask("GET /f/x%2525").body()).isEqualTo("x%25");
          assertThat(peer.ask("GET /f/a%2Fb").body()).isEqualTo("a/b");
          assertThat(peer.ask("GET /q?q=a+b").body()).isEqualTo("a b");
          peer.send(head("GET /f/%zz")).assertRefused(400);
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "..",
        "../a",
        "a/..",
        "a/../b",
        "%2e%2E/a",
        ".%2e",
        "a%2F..%2Fb",
        "..%5Ca",
        "a\\..\\b",
        "/etc",
        "%2Fetc",
        "%5Ca",
        "C:/a",
        "c:a",
        "a%00"
      })
  void theRestNeverLeadsOutOfADirectory(String rest) throws Exception {
    routes.get("/files/{*rest}", gives("rest"));
    assertThat(routes.handle(Request.get("/files/" + rest)).status()).isEqualTo(400);
  }

  @ParameterizedTest
  @CsvSource({"a/b/,a/b/", "a..b/..c,a..b/..c", "%252e%252e/a,%2e%2e/a", "'',''"})
  void theRestKeepsWhatIsHarmless(String rest, String expected) throws Exception {
    routes.get("/{user}/{*rest}", gives("rest"));
    assertThat(get("/me/" + rest)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "a,Put one in front",
    "/{a,whole segment",
    "/{},whole segment",
    "/{a}.json,whole segment",
    "/:id,whole segment",
    "/files/*,whole segment",
    "/{*a}/b,at the end",
    "/{a}/{a},Rename one",
    "/a?b=c,Request.query",
    "/taken/{other},Remove one"
  })
  void aBadOrDuplicateRouteIsRefusedWithItsCure(String path, String cure) {
    routes.get("/taken/{id}", echo);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> routes.get(path, echo))
        .withMessageContainingAll(path, cure);
  }

  @Test
  void anUnknownParameterNamesTheKnownOnes() {
    routes.get("/{id}", gives("name"));
    assertThatIllegalArgumentException().isThrownBy(() -> get("/1")).withMessageContaining("[id]");
  }

  @Test
  void threadsMayAddAndUseRoutesAtOnce() {
    assertThat(IntStream.range(0, 500).parallel().filter(this::addsAndFinds).count())
        .isEqualTo(500);
  }

  private boolean addsAndFinds(int number) {
    routes.get("/{x}/" + number + "/{*y}", says("" + number));
    try {
      return get("/a/" + number + "/b").equals("" + number);
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }
}

package io.dueloop.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.net.AsyncInput;
import io.dueloop.testing.LoopFixture;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests and responses, with no socket. */
class MessageTest extends LoopFixture {
  private static final Request GET = Request.get("/");

  @ParameterizedTest
  @ValueSource(strings = {"a\r\nB: c", "a\nb", "a\rb", "a\n", "a\0b", "a\177"})
  void aLineBreakInAHeaderAMethodOrAUrlIsRefused(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> GET.withHeader("A", text));
    assertThatIllegalArgumentException().isThrownBy(() -> GET.withHeader(text, "a"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Response.of(200).withAddedHeader("A", text));
    assertThatIllegalArgumentException().isThrownBy(() -> Request.of(text, "/"));
    assertThatIllegalArgumentException().isThrownBy(() -> Request.get("http://h/" + text));
    assertThatIllegalArgumentException().isThrownBy(() -> GET.withUrl("http://" + text));
  }

  @Test
  void aCharacterWhoseLowByteIsALineBreakStaysText() {
    String text = "a\u010d\u010ab";
    assertThatIllegalArgumentException().isThrownBy(() -> GET.withHeader("A", text));
    assertThatIllegalArgumentException().isThrownBy(() -> GET.withHeader("a\u0141", "a"));
    assertThat(Request.get("/" + text).uri()).hasToString("/a%C4%8D%C4%8Ab");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a b", "a:", " a"})
  void aNameThatIsNoTokenIsRefused(String name) {
    assertThatIllegalArgumentException().isThrownBy(() -> GET.withHeader(name, "a"));
    assertThatIllegalArgumentException().isThrownBy(() -> Request.of(name, "/"));
  }

  @Test
  void headersMatchInAnyCaseAndACopyLeavesItsOriginalAlone() {
    Request two = GET.withHeader("A", "1").withAddedHeader("a", "2");
    assertThat(two.withHeader("A", "3").headers("a")).containsExactly("3");
    assertThat(two.withoutHeader("a").header("A")).isNull();
    assertThat(two.headers().get("a")).containsExactly("1", "2");
    assertThat(GET.headers()).isEmpty();
  }

  @Test
  void aUrlIsEscapedAndItsQueryDecoded() {
    Request request = Request.get("http://h/a b/é?x=1&x=%26&y&z=a=b+c#fragment");
    assertThat(request.uri()).hasToString("http://h/a%20b/%C3%A9?x=1&x=%26&y&z=a=b+c");
    assertThat(request.path()).isEqualTo("/a b/é");
    assertThat(request.queries("x")).containsExactly("1", "&");
    assertThat(request.query("y")).isEmpty();
    assertThat(request.query("z")).isEqualTo("a=b c");
    assertThat(request.query("none")).isNull();
    assertThat(Request.get("//other/a").uri().getHost()).isNull();
  }

  private static Request form(String body) {
    return GET.withHeader("Content-Type", "application/x-www-form-urlencoded").withBody(body);
  }

  @Test
  void aFormIsDecodedOrRefusedWithAStatus() throws Exception {
    assertThat(form("a=1+2&b=%C3%A9&a=").form())
        .isEqualTo(Map.of("a", List.of("1 2", ""), "b", List.of("é")));
    assertFormRefused(GET.withBody("a=1"), 415);
    assertFormRefused(form("a=%z"), 400);
    assertFormRefused(form("a&".repeat(10_000) + "a"), 413);
  }

  private static void assertFormRefused(Request request, int status) {
    assertThatThrownBy(request::form)
        .isInstanceOfSatisfying(HttpException.class, e -> assertThat(e.status()).isEqualTo(status));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"text/plain; charset=iso-8859-1", "text/plain;Charset=\"ISO-8859-1\"; a=b"})
  void textIsDecodedInTheCharsetOfItsType(String type) throws Exception {
    assertThat(GET.withHeader("Content-Type", type).withBody("é".getBytes(ISO_8859_1)).text())
        .isEqualTo("é");
    assertThat(GET.withHeader("Content-Type", "a/b; charset=?").withBody("é").text())
        .isEqualTo("é");
  }

  @Test
  void eachKindOfLocalBodyCanBeRead(@TempDir Path folder) throws Exception {
    String text = "first\n" + "a".repeat(200_000);
    Path file = Files.writeString(folder.resolve("a.txt"), text);
    inTask(
        () -> {
          for (Response response :
              List.of(
                  Response.text(text),
                  Response.file(file),
                  Response.of(200).withBody(out -> out.write(text)))) {
            assertThat(response.text().equals(text)).isTrue();
            try (AsyncInput body = response.body()) {
              assertThat(body.readLine()).isEqualTo("first");
            }
          }
        });
  }

  @Test
  void aLocalBodyWhoseWriterFailsDoesNotLookWhole() throws Exception {
    BodyWriter throwing =
        out -> {
          out.write("a");
          throw new IllegalStateException();
        };
    inTask(
        () -> {
          assertThatIOException().isThrownBy(GET.withBody(throwing)::text);
          assertThatIOException().isThrownBy(GET.withBody(out -> out.abort())::text);
        });
  }
}

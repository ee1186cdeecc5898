package io.dueloop.http.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.http.BodyWriter;
import io.dueloop.internal.util.Require;
import io.dueloop.net.AsyncInput;
import io.netty.handler.codec.http.HttpUtil;
import java.io.IOException;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a request and a response share: headers and a body.
 *
 * @param <M> the subclass
 */
public abstract class Message<M> {
  static final String CONTENT_TYPE = "Content-Type";

  /** The header lines. */
  public final Headers fields;

  public final Body content;

  Message(Headers fields, Body content) {
    this.fields = fields;
    this.content = content;
  }

  /** A copy with these headers and this body. */
  public abstract M with(Headers fields, Body content);

  public final @Nullable String header(String name) {
    return fields.first(Require.given(name, "name"));
  }

  public final List<String> headers(String name) {
    return fields.all(Require.given(name, "name"));
  }

  public final Map<String, List<String>> headers() {
    return fields.toMap();
  }

  public final M withHeader(String name, String value) {
    return with(fields.with(name, value), content);
  }

  public final M withAddedHeader(String name, String value) {
    return with(fields.withAdded(name, value), content);
  }

  public final M withoutHeader(String name) {
    return with(fields.without(name), content);
  }

  public final M withBody(String text) {
    Body bytes = new Body.Bytes(Require.given(text, "text").getBytes(UTF_8));
    return with(forAnotherBody().withDefault(CONTENT_TYPE, "text/plain; charset=utf-8"), bytes);
  }

  public final M withBody(byte[] bytes) {
    return with(forAnotherBody(), new Body.Bytes(Require.given(bytes, "bytes")));
  }

  public final M withBody(BodyWriter streamed) {
    return with(forAnotherBody(), new Body.Streamed(Require.given(streamed, "streamed")));
  }

  final M withFile(Path file) {
    String type =
        URLConnection.guessContentTypeFromName(
            String.valueOf(Require.given(file, "file").getFileName()));
    String shown =
        type == null
            ? "application/octet-stream"
            : type.startsWith("text/") ? type + "; charset=utf-8" : type;
    return with(forAnotherBody().withDefault(CONTENT_TYPE, shown), new Body.File(file));
  }

  /** The length that a peer has declared says nothing of a body that takes the place of its own. */
  private Headers forAnotherBody() {
    return content instanceof Body.Received ? fields.without("Content-Length") : fields;
  }

  public final AsyncInput body() {
    return input();
  }

  private BodyInput input() {
    if (content instanceof Body.Received received) {
      byte[] whole = received.input().whole();
      return whole == null ? received.input() : LocalInput.of(whole);
    } else if (content instanceof Body.Streamed streamed) {
      return new LocalInput(streamed.writer());
    } else if (content instanceof Body.File file) {
      return LocalInput.of(file.path());
    }
    return LocalInput.of(content instanceof Body.Bytes given ? given.bytes() : new byte[0]);
  }

  public final byte[] bytes() throws IOException {
    if (content instanceof Body.Bytes given) {
      return given.bytes();
    } else if (content instanceof Body.Received received) {
      return received.input().readAll();
    }
    try (BodyInput local = input()) {
      return local.readAll();
    }
  }

  public final String text() throws IOException {
    String type = header(CONTENT_TYPE);
    return new String(
        bytes(), type == null ? UTF_8 : HttpUtil.getCharset(type.replace("\"", ""), UTF_8));
  }
}

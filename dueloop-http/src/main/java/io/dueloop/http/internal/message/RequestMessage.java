package io.dueloop.http.internal.message;

import io.dueloop.http.HttpException;
import io.dueloop.http.Request;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Require;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is behind a {@link Request}. */
public final class RequestMessage extends Message<RequestMessage> implements Request {
  /** The client from which a server has received a request. */
  public interface Sender {
    SocketAddress address();

    /** See {@link Request#disconnected}. */
    Awaitable<@Nullable Void> disconnected();
  }

  private static final String FORM = "application/x-www-form-urlencoded";

  /** A field of two bytes takes a hundred in memory, so the limit on the body is not enough. */
  private static final int MOST_FIELDS = 10_000;

  public final Target target;
  private final String method;
  private final Map<String, String> params;
  private final @Nullable Sender sender;

  public RequestMessage(
      String method, Target target, Headers fields, Body content, @Nullable Sender sender) {
    this(method, target, fields, content, sender, Map.of());
  }

  private RequestMessage(
      String method,
      Target target,
      Headers fields,
      Body content,
      @Nullable Sender sender,
      Map<String, String> params) {
    super(fields, content);
    this.method = method;
    this.target = target;
    this.sender = sender;
    this.params = params;
  }

  public static RequestMessage of(String method, String url) {
    return new RequestMessage(
        Headers.checkToken(method, "method"), Target.ofUrl(url), Headers.NONE, Body.NONE, null);
  }

  @Override
  public RequestMessage with(Headers fields, Body content) {
    return new RequestMessage(method, target, fields, content, sender, params);
  }

  /** A copy with these parameters beside those that an outer router has found. */
  public RequestMessage withParams(Map<String, String> found) {
    Map<String, String> all = found;
    if (!params.isEmpty()) {
      all = new LinkedHashMap<>(params);
      all.putAll(found);
    }
    return new RequestMessage(method, target, fields, content, sender, all);
  }

  @Override
  public RequestMessage withUrl(String url) {
    return new RequestMessage(
        method, Target.ofUrl(url), fields.without("Host"), content, sender, params);
  }

  @Override
  public RequestMessage withBody(Path file) {
    return withFile(file);
  }

  @Override
  public String method() {
    return method;
  }

  @Override
  public URI uri() {
    return target.uri();
  }

  @Override
  public String path() {
    return Target.decodePath(target.rawPath);
  }

  @Override
  public String param(String name) {
    String value = params.get(name);
    if (value == null) {
      throw new IllegalArgumentException(
          "The route has no parameter "
              + Log.quote(name)
              + ". It has "
              + params.keySet()
              + ". Put {"
              + name
              + "} in the route's path.");
    }
    return value;
  }

  @Override
  public @Nullable String query(String name) {
    List<String> values = queries(name);
    return values.isEmpty() ? null : values.get(0);
  }

  @Override
  public List<String> queries(String name) {
    return Collections.unmodifiableList(
        target.query().getOrDefault(Require.given(name, "name"), List.of()));
  }

  @Override
  public Map<String, List<String>> form() throws IOException {
    String type = header(CONTENT_TYPE);
    if (type == null || !type.regionMatches(true, 0, FORM, 0, FORM.length())) {
      throw new HttpException(415, "The body is no form. Send it as " + FORM + ".");
    }
    String text = text();
    if (text.chars().filter(c -> c == '&').count() >= MOST_FIELDS) {
      throw new HttpException(413, "The form has more than " + MOST_FIELDS + " fields.");
    }
    try {
      return Target.decodeFields(text);
    } catch (IllegalArgumentException malformed) {
      throw new HttpException(400, "The form has a % with no two hexadecimal digits after it.");
    }
  }

  @Override
  public @Nullable SocketAddress remoteAddress() {
    return sender == null ? null : sender.address();
  }

  @Override
  public Awaitable<@Nullable Void> disconnected() {
    return sender == null ? new Promise<@Nullable Void>() : sender.disconnected();
  }

  /** Without the query, which may hold secrets. */
  @Override
  public String toString() {
    return method + " " + target.rawPath;
  }
}

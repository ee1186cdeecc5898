package io.dueloop.http.internal.server;

import io.dueloop.http.Handler;
import io.dueloop.http.Response;
import io.dueloop.http.internal.message.Headers;
import io.dueloop.http.internal.message.RequestMessage;
import io.dueloop.http.internal.message.Target;
import io.dueloop.internal.util.Log;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A router's routes, as a tree with a level for each segment. Any thread may use it. */
public final class Routes {
  private static final Pattern PARAMETER = Pattern.compile("\\{(\\*?)([\\w-]+)}");

  /** What leads out of a directory on some system: a root, a drive, a dot-dot segment or a NUL. */
  private static final Pattern ESCAPE =
      Pattern.compile("^[/\\\\]|^[A-Za-z]:|(^|[/\\\\])\\.\\.([/\\\\]|\\z)|\\x00");

  private static final Response NOT_FOUND = Response.text("Not Found").withStatus(404);
  private static final Response NOT_ALLOWED = Response.text("Method Not Allowed").withStatus(405);
  private static final Response BAD_REST =
      Response.text("The path leads out of its directory.").withStatus(400);

  private record Parameter(String name, int segment, boolean isRest) {}

  private record Route(String path, List<Parameter> parameters, Handler handler) {}

  private static final class Node {
    final Map<String, Node> literals = new ConcurrentHashMap<>();
    final Map<String, Route> byMethod = new ConcurrentHashMap<>();
    volatile @Nullable Node parameter;
    volatile @Nullable Node rest;

    Node child(String segment, @Nullable Parameter kind) {
      if (kind == null) {
        return literals.computeIfAbsent(segment, absent -> new Node());
      }
      Node known = kind.isRest ? rest : parameter;
      Node child = known != null ? known : new Node();
      if (kind.isRest) {
        rest = child;
      } else {
        parameter = child;
      }
      return child;
    }

    /**
     * The best route for the path from index {@code at} on. The methods of the routes that match
     * only by their path go into {@code others}.
     */
    @Nullable Route find(String method, String path, int at, @Nullable Set<String> others) {
      if (at > path.length()) {
        return routeFor(method, others);
      }
      int slash = path.indexOf('/', at);
      int end = slash < 0 ? path.length() : slash;
      Node next = literals.get(Target.decodePath(path.substring(at, end)));
      Route found = next == null ? null : next.find(method, path, end + 1, others);
      if (found == null && end > at && (next = parameter) != null) {
        found = next.find(method, path, end + 1, others);
      }
      return found == null && (next = rest) != null ? next.routeFor(method, others) : found;
    }

    private @Nullable Route routeFor(String method, @Nullable Set<String> others) {
      if (others != null) {
        others.addAll(byMethod.keySet());
      }
      Route route = byMethod.get(method);
      return route == null && method.equals("HEAD") ? byMethod.get("GET") : route;
    }
  }

  private final Node root = new Node();

  public synchronized void add(String method, String path, Handler handler) {
    Headers.checkToken(method, "method");
    if (!path.startsWith("/")) {
      throw refused(path, "does not begin with a slash. Put one in front.");
    }
    String[] segments = path.substring(1).split("/", -1);
    List<Parameter> parameters = new ArrayList<>();
    Node node = root;
    for (int i = 0; i < segments.length; i++) {
      Parameter parameter = parameterAt(i, segments, path);
      if (parameter != null) {
        if (parameters.stream().anyMatch(earlier -> earlier.name.equals(parameter.name))) {
          throw refused(path, "has {" + parameter.name + "} twice. Rename one.");
        }
        parameters.add(parameter);
      }
      node = node.child(segments[i], parameter);
    }
    Route other = node.byMethod.putIfAbsent(method, new Route(path, parameters, handler));
    if (other != null) {
      throw refused(
          path,
          "matches the same " + method + " requests as " + Log.quote(other.path) + ". Remove one.");
    }
  }

  private static @Nullable Parameter parameterAt(int index, String[] segments, String path) {
    String segment = segments[index];
    Matcher braces = PARAMETER.matcher(segment);
    if (braces.matches()) {
      boolean isRest = !braces.group(1).isEmpty();
      if (isRest && index < segments.length - 1) {
        throw refused(path, "goes on after " + segment + ". Put that at the end.");
      }
      return new Parameter(braces.group(2), index, isRest);
    }
    if (segment.matches("(?s).*[{}].*|:.+|\\*+")) {
      throw refused(
          path,
          "has the segment "
              + Log.quote(segment)
              + ". Write a parameter as a whole segment: {name}, or {*name} for the rest.");
    }
    if (segment.contains("?")) {
      throw refused(path, "has a query. Leave it out, and read it with Request.query.");
    }
    return null;
  }

  private static IllegalArgumentException refused(String path, String why) {
    return new IllegalArgumentException("The route " + Log.quote(path) + " " + why);
  }

  public Response dispatch(RequestMessage request) throws Exception {
    String path = request.target.rawPath;
    if (!path.startsWith("/")) {
      return NOT_FOUND;
    }
    Route route = root.find(request.method(), path, 1, null);
    if (route == null) {
      return noRoute(request.method(), path);
    }
    if (route.parameters.isEmpty()) {
      return route.handler.handle(request);
    }
    Map<String, String> values = new LinkedHashMap<>();
    for (Parameter parameter : route.parameters) {
      int count = parameter.segment + (parameter.isRest ? 2 : 3);
      String value = Target.decodePath(path.split("/", count)[parameter.segment + 1]);
      if (parameter.isRest && ESCAPE.matcher(value).find()) {
        return BAD_REST;
      }
      values.put(parameter.name, value);
    }
    return route.handler.handle(request.withParams(values));
  }

  private Response noRoute(String method, String path) {
    Set<String> allowed = new TreeSet<>();
    root.find(method, path, 1, allowed);
    if (allowed.contains("GET")) {
      allowed.add("HEAD");
    }
    return allowed.isEmpty()
        ? NOT_FOUND
        : NOT_ALLOWED.withHeader("Allow", String.join(", ", allowed));
  }
}

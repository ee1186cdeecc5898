package io.dueloop.examples.gateway;

import io.dueloop.http.HttpException;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import java.io.IOException;
import java.net.URI;
import java.sql.SQLException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The JSON API. Its handlers run on all the loops of the group.
 *
 * <p>{@code POST /events} answers 202 with the event, once that is on the disk. Bad input gets 400,
 * 413 (over 1 MiB) or 415. The answer is 503 if the database fails, or 10,000 events are pending.
 *
 * <p>{@code GET /events/ID} gives the event's {@code id}, {@code url}, {@code attempts} and {@code
 * status}, which is PENDING, DELIVERED or FAILED.
 */
record Api(EventStore store, Deliveries deliveries) {
  private static final Logger LOG = LoggerFactory.getLogger(Api.class);

  /** A payload's numbers keep all their digits. */
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  static String json(Event event) {
    return JSON.writeValueAsString(event);
  }

  /** Loads Jackson, which would hold a loop up at the first request. */
  static void warmUp() {
    JSON.readTree(json(new Event(0, URI.create("/"), Event.Status.PENDING, 0)));
  }

  /** A 202 is a promise to deliver, so it is given only for an event that has been stored. */
  Response submit(Request request) throws IOException {
    JsonNode body = parse(request);
    URI url = receiver(body.path("url").asString(""));
    if (!body.has("payload")) {
      throw new HttpException(400, "There is no \"payload\". Give any JSON value.");
    }
    if (deliveries.isFull()) {
      throw new HttpException(503, "Too many events wait for delivery. Try again later.");
    }
    try {
      Event event = store.add(url, body.get("payload").toString());
      deliveries.add(event);
      return Response.json(json(event))
          .withStatus(202)
          .withHeader("Location", "/events/" + event.id());
    } catch (SQLException e) {
      LOG.warn("Cannot store an event: {}", e.getMessage());
      throw new HttpException(503, "The event could not be stored. Try again later.");
    }
  }

  Response show(Request request) throws HttpException, SQLException {
    String id = request.param("id");
    Optional<Event> event =
        id.matches("[0-9]{1,18}") ? store.find(Long.parseLong(id)) : Optional.empty();
    return Response.json(json(event.orElseThrow(() -> new HttpException(404, "No such event."))));
  }

  /** A page of another site cannot make a browser send this type unasked. */
  private static JsonNode parse(Request request) throws IOException {
    if (!String.valueOf(request.header("Content-Type")).matches("(?i)application/json *(;.*)?")) {
      throw new HttpException(415, "Send Content-Type: application/json.");
    }
    try {
      return JSON.readTree(request.bytes());
    } catch (JacksonException e) {
      throw new HttpException(400, "The body is not JSON: " + e.getOriginalMessage());
    }
  }

  private static URI receiver(String text) throws HttpException {
    try {
      URI url = URI.create(text);
      if (text.matches("https?://.*") && url.getHost() != null && url.getPort() <= 65_535) {
        return url;
      }
    } catch (IllegalArgumentException malformed) {
      // It gets the same answer as any other unfit URL.
    }
    throw new HttpException(400, "Give the receiver's http or https URL as \"url\".");
  }
}

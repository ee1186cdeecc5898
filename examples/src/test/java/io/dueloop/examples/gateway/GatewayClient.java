package io.dueloop.examples.gateway;

import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.task.Async;
import java.io.IOException;
import java.time.Duration;

/** A user of the gateway at {@code base}. */
record GatewayClient(AsyncHttpClient http, String base) {
  Response post(String json) throws IOException {
    Response response =
        http.handle(
            Request.of("POST", base + "/events")
                .withHeader("Content-Type", "application/json")
                .withBody(json));
    response.bytes();
    return response;
  }

  Response submit(String url, Object payload) throws IOException {
    return post("{\"url\": \"" + url + "\", \"payload\": " + payload + "}");
  }

  String get(String path) throws IOException {
    return http.handle(Request.get(base + path)).text();
  }

  void awaitText(String path, String text, Duration pause) throws IOException {
    while (!get(path).contains(text)) {
      Async.sleep(pause);
    }
  }
}

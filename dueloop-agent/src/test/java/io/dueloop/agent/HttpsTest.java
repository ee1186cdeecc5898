package io.dueloop.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.dueloop.sim.Simulation;
import io.dueloop.testing.Certificates;
import java.io.IOException;
import java.io.InputStream;
import java.net.CookieHandler;
import java.net.CookieManager;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The JDK's clients and servers, and what those keep for a whole JVM. */
class HttpsTest extends AgentFixture {
  private static final String SERVER = "cache.test";

  /** Answers with the client's name and port. */
  private static void tellCaller(HttpExchange exchange) throws IOException {
    try (exchange) {
      InetSocketAddress caller = exchange.getRemoteAddress();
      byte[] body = (caller.getHostName() + ":" + caller.getPort()).getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private static String fetch(String scheme) throws IOException {
    try (InputStream body = URI.create(scheme + "://" + SERVER).toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }

  @Test
  void eachBootKeepsItsOwnConnectionsAlive() {
    Simulation.explore(
        3,
        sim -> {
          sim.host(
              SERVER,
              host -> HttpServer.create(host.address(80), 0, "/", HttpsTest::tellCaller).start());
          for (String name : List.of("first", "second")) {
            sim.client(
                name,
                host -> {
                  Thread.sleep(name.equals("first") ? 100 : 1_000);
                  String caller = fetch("http");
                  assertThat(caller).startsWith(name).isEqualTo(fetch("http"));
                  Thread.sleep(20_000);
                  assertThat(fetch("http")).startsWith(name).isNotEqualTo(caller);
                });
          }
        });
  }

  @Test
  void whatABootSetsReachesNoOther() {
    ProxySelector real = ProxySelector.getDefault();
    onAHost(
        host -> {
          assertThat(ProxySelector.getDefault()).isSameAs(real);
          assertThat(CookieHandler.getDefault()).isNull();
          ProxySelector own = ProxySelector.of(host.address(3128));
          ProxySelector.setDefault(own);
          CookieHandler.setDefault(new CookieManager());
          assertThat(ProxySelector.getDefault()).isSameAs(own);
          assertThat(CookieHandler.getDefault()).isNotNull();
        });
    assertThat(ProxySelector.getDefault()).isSameAs(real);
  }

  @Test
  @Tag("slow")
  void bothClientsSpeakTlsWithTheBootsDefaultContext() throws Exception {
    KeyStore keys = Certificates.SERVER_KEYS;
    SSLContext real = SSLContext.getDefault();
    Simulation.explore(
        2,
        sim -> {
          sim.host(
              SERVER,
              host -> {
                HttpsServer server =
                    HttpsServer.create(host.address(443), 0, "/", HttpsTest::tellCaller);
                server.setHttpsConfigurator(
                    new HttpsConfigurator(
                        Certificates.context(Certificates.keys(keys), Certificates.trust(keys))));
                server.start();
              });
          sim.client(
              "app",
              host -> {
                Thread.sleep(100);
                assertThat(SSLContext.getDefault()).isNotSameAs(real);
                SSLContext.setDefault(Certificates.client());
                assertThat(fetch("https")).startsWith("app:");
                HttpRequest request =
                    HttpRequest.newBuilder(URI.create("https://" + SERVER)).build();
                try (HttpClient client = HttpClient.newHttpClient()) {
                  assertThat(client.send(request, HttpResponse.BodyHandlers.ofString()).body())
                      .startsWith("app:");
                }
              });
        });
    assertThat(SSLContext.getDefault()).isSameAs(real);
  }
}

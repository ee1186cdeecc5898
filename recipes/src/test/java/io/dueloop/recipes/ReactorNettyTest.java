package io.dueloop.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.netty.Netty;
import io.dueloop.task.Async;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;

/** What the manual says of Reactor Netty. */
@Tag("slow")
class ReactorNettyTest {
  @Test
  void itsServerAndItsClientRunOnTheLoop() throws Exception {
    try (EventLoop loop = EventLoop.builder().poller(Netty.nio()).build()) {
      String answer = Async.run(loop, () -> Async.timeout(Duration.ofSeconds(50), () -> ask(loop)));
      assertThat(answer).isEqualTo("server: true, client: true");
    }
  }

  /** Each side says whether its code runs on the loop. */
  private static String ask(EventLoop loop) throws Exception {
    DisposableServer server =
        Async.await(
            HttpServer.create()
                .runOn(Netty.eventLoop(loop))
                .host("127.0.0.1")
                .port(0)
                .handle((request, reply) -> reply.sendString(Mono.just("server: " + loop.inLoop())))
                .bind()
                .toFuture());
    return Async.await(
        HttpClient.newConnection()
            .runOn(Netty.eventLoop(loop))
            .resolver(DefaultAddressResolverGroup.INSTANCE)
            .remoteAddress(server::address)
            .get()
            .uri("/")
            .responseSingle((head, body) -> body.asString())
            .map(text -> text + ", client: " + loop.inLoop())
            .toFuture());
  }
}

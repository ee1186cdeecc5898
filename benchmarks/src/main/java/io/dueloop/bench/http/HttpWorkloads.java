package io.dueloop.bench.http;

import static io.dueloop.bench.harness.Names.NO_FLAG;
import static io.dueloop.bench.harness.Workload.Contender.floor;
import static io.dueloop.bench.harness.Workload.Contender.ours;
import static io.dueloop.bench.harness.Workload.Contender.peer;

import io.dueloop.bench.harness.ServerTrial;
import io.dueloop.bench.harness.Workload;
import io.dueloop.bench.harness.Workload.Contender;
import io.dueloop.bench.harness.Wrk;
import io.dueloop.bench.net.NettyHttpServer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The workloads of {@code dueloop-http}, and who takes part in each. */
public final class HttpWorkloads {
  private static final String PIPELINE =
      "init = function() batch = string.rep(wrk.format(), 16) end request = function() return batch end";
  private static final String UPLOAD =
      "wrk.method = 'POST' wrk.body = string.rep('x', " + WebServer.LARGE + ")";

  private HttpWorkloads() {}

  public static List<Workload> all() {
    Map<String, List<String>> straightLine =
        Map.of(
            "Helidon", WebServer.HELIDON.command(List.of()),
            "Jetty, virtual threads", WebServer.JETTY.command(List.of()),
            "Vert.x, await", WebServer.VERTX_AWAIT.command(List.of()));
    Map<String, List<String>> withNetty = new TreeMap<>(straightLine);
    withNetty.put("Netty epoll", NettyHttpServer.onNetty());
    Map<String, List<String>> vertx =
        Map.of("Vert.x", WebServer.VERTX_CALLBACKS.command(List.of()));
    Wrk waiting = new Wrk(256, "/wait", "");
    return List.of(
        underWrk(
            "http-wait",
            "Each request waits 1 ms, on 256 connections",
            waiting,
            straightLine,
            floor("a bare selector", waiting.against(WebServer.BARE.command(List.of())))),
        underWrk(
            "http-plain", "A short reply, on 64 connections", new Wrk(64, "/plain", ""), withNetty),
        underWrk(
            "http-pipelined",
            "16 pipelined requests on each of 64 connections",
            new Wrk(64, "/plain", PIPELINE),
            withNetty),
        underWrk(
            "http-upload",
            "Read a body of 1 MiB, on 8 connections",
            new Wrk(8, "/upload", UPLOAD),
            vertx),
        underWrk(
            "http-download",
            "Send a body of 1 MiB, on 8 connections",
            new Wrk(8, "/download", ""),
            vertx),
        workload(
            "http-feed",
            "A WebSocket message to each of 1,000 peers",
            contenders(Subscribers::against, vertx)),
        new Workload(
            "http-client",
            "A GET, from 64 callers of one client",
            List.of("µs of the client's CPU"),
            1,
            List.of(
                ours("Dueloop", Clients::dueloop),
                ours(NO_FLAG, Clients::dueloop).withFlags(),
                peer("the JDK's HttpClient", Clients::jdk))));
  }

  private static Workload underWrk(
      String name, String title, Wrk load, Map<String, List<String>> peers, Contender... more) {
    return workload(
        name,
        title,
        Stream.concat(contenders(load::against, peers), Stream.of(more))
            .map(each -> each.unless(Wrk::whyMissing)));
  }

  private static Workload workload(String name, String title, Stream<Contender> contenders) {
    return new Workload(name, title, List.of("µs of the server's CPU"), 1, contenders.toList());
  }

  private static Stream<Contender> contenders(
      Function<List<String>, ServerTrial> load, Map<String, List<String>> peers) {
    return Stream.concat(
        Stream.of(
            ours("Dueloop", load.apply(WebServer.DUELOOP.command(Contender.CARRY))),
            ours(NO_FLAG, load.apply(WebServer.DUELOOP.command(List.of())))),
        new TreeMap<>(peers)
            .entrySet().stream().map(each -> peer(each.getKey(), load.apply(each.getValue()))));
  }
}

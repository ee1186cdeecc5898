package io.dueloop.bench;

import static io.dueloop.bench.Workload.Contender.floor;
import static io.dueloop.bench.Workload.Contender.ours;
import static io.dueloop.bench.Workload.Contender.peer;
import static io.dueloop.bench.Workloads.EPOLL;
import static io.dueloop.bench.Workloads.NIO;
import static io.dueloop.bench.Workloads.VERTX;
import static io.dueloop.bench.Workloads.VIRTUAL;

import io.dueloop.bench.Workload.Contender;
import java.util.ArrayList;
import java.util.List;

/** The workloads of sockets, and how each peer is set up for them. */
final class NetworkWorkloads {

  private NetworkWorkloads() {}

  static List<Workload> all() {
    return List.of(echo(), sendFile());
  }

  private static Workload echo() {
    List<Contender> contenders =
        new ArrayList<>(
            List.of(
                ours("Dueloop, callbacks", () -> EchoClient.against(EchoServer.CALLBACKS))
                    .against(EPOLL),
                ours("Dueloop, streams", () -> EchoClient.against(EchoServer.STREAMS)).against(NIO),
                peer(EPOLL, () -> EchoClient.against(EchoServer.NETTY_EPOLL)),
                peer(NIO, () -> EchoClient.against(EchoServer.NETTY_NIO)),
                peer(VERTX, () -> EchoClient.against(EchoServer.VERTX)),
                peer(VIRTUAL, () -> EchoClient.against(EchoServer.VIRTUAL_THREADS)),
                floor("bare Selector", () -> EchoClient.against(EchoServer.SELECTOR))));
    Python.loops()
        .forEach(
            loop ->
                contenders.add(
                    peer(loop, () -> EchoClient.against(Python.command(loop, "echo", 0)))));
    return new Workload(
        "echo",
        "TCP echo of 1 KiB on 50 connections",
        List.of("µs of the server's CPU"),
        1,
        contenders);
  }

  private static Workload sendFile() {
    return new Workload(
        "send-file",
        "Send each MiB of a cached file over TCP",
        List.of("µs of the sender's CPU", "µs elapsed"),
        2,
        List.of(
            ours("Dueloop, sendFile", FileSending::sendFile),
            peer("reading and writing", FileSending::readAndWrite).carrying()));
  }
}

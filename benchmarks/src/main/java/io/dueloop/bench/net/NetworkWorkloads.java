package io.dueloop.bench.net;

import static io.dueloop.bench.harness.Names.EPOLL;
import static io.dueloop.bench.harness.Names.NIO;
import static io.dueloop.bench.harness.Names.VERTX;
import static io.dueloop.bench.harness.Names.VIRTUAL;
import static io.dueloop.bench.harness.Workload.Contender.floor;
import static io.dueloop.bench.harness.Workload.Contender.ours;
import static io.dueloop.bench.harness.Workload.Contender.peer;

import io.dueloop.bench.harness.Python;
import io.dueloop.bench.harness.Workload;
import io.dueloop.bench.harness.Workload.Contender;
import io.dueloop.bench.harness.Wrk;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The workloads of sockets, and how each peer is set up for them. */
public final class NetworkWorkloads {

  private static final List<String> SERVER_CPU = List.of("µs of the server's CPU");

  private NetworkWorkloads() {}

  public static List<Workload> all() {
    return List.of(echo(), connect(), tlsEcho(), http(), sendFile());
  }

  private static Workload echo() {
    List<Contender> contenders =
        new ArrayList<>(
            List.of(
                ours("Dueloop, callbacks", EchoClient.against(EchoServer.CALLBACKS)).against(EPOLL),
                ours("Dueloop, streams", EchoClient.against(EchoServer.STREAMS)).against(NIO),
                ours(
                        "Dueloop, streams, no JVM flag",
                        EchoClient.againstWithNoFlag(EchoServer.STREAMS))
                    .against(NIO),
                peer(EPOLL, EchoClient.against(EchoServer.NETTY_EPOLL)),
                peer(NIO, EchoClient.against(EchoServer.NETTY_NIO)),
                peer("Netty io_uring", EchoClient.against(EchoServer.NETTY_IO_URING))
                    .unless(NettyTransport::whyNoIoUring),
                peer(VERTX, EchoClient.against(EchoServer.VERTX)),
                peer(VIRTUAL, EchoClient.against(EchoServer.VIRTUAL_THREADS)),
                floor("bare Selector", EchoClient.against(EchoServer.SELECTOR))));
    Python.loops()
        .forEach(
            loop ->
                contenders.add(peer(loop, EchoClient.against(Python.command(loop, "echo", 0)))));
    return new Workload("echo", "TCP echo of 1 KiB on 50 connections", SERVER_CPU, 1, contenders);
  }

  private static Workload connect() {
    return new Workload(
        "connect",
        "Accept a connection, answer one request of 1 KiB, and close",
        List.of("µs of the server's CPU", "µs elapsed"),
        2,
        List.of(
            ours("Dueloop, callbacks", OneRequestServer.CALLBACKS.trial(true)),
            ours("Dueloop, streams", OneRequestServer.STREAMS.trial(true)),
            ours("Dueloop, streams, no JVM flag", OneRequestServer.STREAMS.trial(false)),
            peer(NIO, OneRequestServer.NETTY_NIO.trial(false)),
            peer(VIRTUAL, OneRequestServer.VIRTUAL_THREADS.trial(false))));
  }

  private static Workload tlsEcho() {
    return new Workload(
        "tls-echo",
        "TLS echo of 1 KiB on 50 connections, on the JDK's engine",
        SERVER_CPU,
        1,
        List.of(
            ours("Dueloop, callbacks", EchoClient.overTls(EchoServer.CALLBACKS)).against(EPOLL),
            ours("Dueloop, streams", EchoClient.overTls(EchoServer.STREAMS)).against(NIO),
            ours("Dueloop, streams, no JVM flag", EchoClient.overTlsWithNoFlag(EchoServer.STREAMS))
                .against(NIO),
            peer(EPOLL, EchoClient.overTls(EchoServer.NETTY_EPOLL)),
            peer(NIO, EchoClient.overTls(EchoServer.NETTY_NIO))));
  }

  private static Workload http() {
    Wrk load = new Wrk(50, "/", "");
    return new Workload(
        "http",
        "Netty's HTTP server under wrk, on 50 connections",
        List.of("µs of the server's CPU", "µs elapsed"),
        2,
        Stream.of(
                ours(
                        "Dueloop, NIO",
                        load.against(NettyHttpServer.DUELOOP.command(NettyTransport.NIO)))
                    .against(NIO),
                ours(
                        "Dueloop, epoll",
                        load.against(NettyHttpServer.DUELOOP.command(NettyTransport.EPOLL)))
                    .against(EPOLL),
                peer(NIO, load.against(NettyHttpServer.NETTY.command(NettyTransport.NIO))),
                peer(EPOLL, load.against(NettyHttpServer.NETTY.command(NettyTransport.EPOLL))))
            .map(contender -> contender.unless(Wrk::whyMissing))
            .toList());
  }

  private static Workload sendFile() {
    return new Workload(
        "send-file",
        "Send each MiB of a cached file over TCP",
        List.of("µs of the sender's CPU", "µs elapsed"),
        2,
        List.of(
            ours("Dueloop, sendFile", FileSending::sendFile),
            ours("Dueloop, sendFile, no JVM flag", FileSending::sendFile).withFlags(),
            peer("reading and writing", FileSending::readAndWrite).carrying()));
  }
}

package io.dueloop.recipes;

import io.dueloop.EventLoop;
import io.dueloop.netty.Netty;
import io.dueloop.task.Async;
import io.dueloop.task.Body;
import io.dueloop.task.Task;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.StatusException;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.concurrent.TimeUnit;

/** A gRPC server on the current loop, whose calls are tasks. */
final class GrpcServers {
  private GrpcServers() {}

  static Server start(SocketAddress at, ServerServiceDefinition service) throws IOException {
    EventLoop loop = EventLoop.current();
    Server server =
        NettyServerBuilder.forAddress(at)
            .bossEventLoopGroup(Netty.eventLoop(loop))
            .workerEventLoopGroup(Netty.eventLoop(loop))
            .channelType(NioServerSocketChannel.class)
            .directExecutor()
            .addService(service)
            .build();
    return Async.uncancellable(() -> Async.toThread(server::start));
  }

  static void stop(Server server) throws InterruptedException {
    Async.uncancellable(
        () ->
            Async.toThread(
                () -> {
                  if (!server.shutdown().awaitTermination(3, TimeUnit.SECONDS)) {
                    server.shutdownNow();
                  }
                }));
  }

  static <T> void answer(StreamObserver<T> reply, Body<T, Exception> body) {
    Task<?> task =
        Async.spawn(
            () -> {
              try {
                reply.onNext(body.call());
                reply.onCompleted();
              } catch (StatusException | StatusRuntimeException status) {
                reply.onError(status);
              } catch (Throwable failure) {
                reply.onError(failure);
                throw failure;
              }
            });
    ((ServerCallStreamObserver<T>) reply).setOnCancelHandler(task::cancel);
  }
}

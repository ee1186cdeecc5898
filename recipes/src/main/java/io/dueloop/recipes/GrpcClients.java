package io.dueloop.recipes;

import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import io.dueloop.EventLoop;
import io.dueloop.netty.Netty;
import io.dueloop.task.Promise;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.SocketAddress;

/** A gRPC client on the current loop, whose calls a task awaits. */
final class GrpcClients {
  private GrpcClients() {}

  static ManagedChannel connect(SocketAddress server) {
    return NettyChannelBuilder.forAddress(server)
        .eventLoopGroup(Netty.eventLoop(EventLoop.current()))
        .channelType(NioSocketChannel.class)
        .directExecutor()
        .usePlaintext()
        .build();
  }

  static <T> T await(ListenableFuture<T> call) throws Exception {
    EventLoop loop = EventLoop.current();
    Promise<T> reply = new Promise<>(loop);
    FutureCallback<T> settle =
        new FutureCallback<>() {
          @Override
          public void onSuccess(T value) {
            reply.complete(value);
          }

          @Override
          public void onFailure(Throwable failure) {
            reply.fail(failure);
          }
        };
    Futures.addCallback(call, settle, loop);
    try {
      return reply.await();
    } finally {
      call.cancel(true);
    }
  }
}

package io.dueloop.sim.internal.net;

import java.net.ProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;

/** A process's sockets, for one of its loops. Its selectors never wait, and wake that loop. */
public final class LoopSockets extends SelectorProvider {
  private final SocketStack stack;
  private final Runnable wake;

  public LoopSockets(SocketStack stack, Runnable wake) {
    this.stack = stack;
    this.wake = wake;
  }

  public boolean hasSelector() {
    return stack.selectors.stream().anyMatch(selector -> selector.wake == wake);
  }

  @Override
  public AbstractSelector openSelector() {
    return stack.openSelectorOf(wake);
  }

  @Override
  public SocketChannel openSocketChannel() {
    return stack.openSocketChannel();
  }

  @Override
  public SocketChannel openSocketChannel(ProtocolFamily family) {
    return stack.openSocketChannel(family);
  }

  @Override
  public ServerSocketChannel openServerSocketChannel() {
    return stack.openServerSocketChannel();
  }

  @Override
  public ServerSocketChannel openServerSocketChannel(ProtocolFamily family) {
    return stack.openServerSocketChannel(family);
  }

  @Override
  public DatagramChannel openDatagramChannel() {
    return stack.openDatagramChannel();
  }

  @Override
  public DatagramChannel openDatagramChannel(ProtocolFamily family) {
    return stack.openDatagramChannel(family);
  }

  @Override
  public Pipe openPipe() {
    return stack.openPipe();
  }
}

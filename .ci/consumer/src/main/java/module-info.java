module consumer {
  requires io.dueloop;
  requires io.dueloop.netty;
}

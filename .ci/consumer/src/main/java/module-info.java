module consumer {
  requires io.dueloop;
  requires io.dueloop.http;
  requires io.dueloop.netty;
}

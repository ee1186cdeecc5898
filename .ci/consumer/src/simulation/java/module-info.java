module simulation {
  requires io.dueloop.sim;
}

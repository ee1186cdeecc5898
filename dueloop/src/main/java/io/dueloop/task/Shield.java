package io.dueloop.task;

import org.jspecify.annotations.Nullable;

/** The awaitable behind {@link Awaitable#shield}. */
final class Shield<T extends @Nullable Object> extends Cell<T> {
  private final Cell<T> inner;
  private final Listener follower;

  private Shield(Cell<T> inner) {
    super(inner.tasks());
    this.inner = inner;
    this.follower = Listener.of(() -> copy(inner));
  }

  static <T extends @Nullable Object> Cell<T> around(Cell<T> inner) {
    inner.check("shield");
    Shield<T> shield = new Shield<>(inner);
    inner.listen(shield.follower);
    return shield;
  }

  @Override
  boolean requestCancel() {
    inner.unlisten(follower);
    return endCancelled();
  }

  @Override
  String describe() {
    return inner.describe() + ", shielded";
  }
}

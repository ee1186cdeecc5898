package io.dueloop.task;

import org.jspecify.annotations.Nullable;

/** The awaitable behind {@link Awaitable#shield}. */
final class Shield<T extends @Nullable Object> extends FutureState<T> {
  private final FutureState<T> inner;
  private final DoneListener follower;

  private Shield(FutureState<T> inner) {
    super(inner.tasks());
    this.inner = inner;
    this.follower = DoneListener.of(() -> copy(inner));
  }

  static <T extends @Nullable Object> FutureState<T> around(FutureState<T> inner) {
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

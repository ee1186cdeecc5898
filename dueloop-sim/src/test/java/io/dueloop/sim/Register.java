package io.dueloop.sim;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Registers of numbers, which start as null: the model of the tests of {@link History}. */
final class Register implements History.Model<@Nullable Integer, Register.Op, @Nullable Object> {
  enum Kind {
    READ,
    WRITE,
    /** Sets the value if it is one less, and answers whether it was. */
    CAS,
    /** Answers the old value. Its order with another matters. */
    MIX
  }

  record Op(Kind kind, String key, int value) {
    @Override
    public String toString() {
      return kind + " " + key + (kind == Kind.READ ? "" : " " + value);
    }
  }

  static History<Op, @Nullable Object> history() {
    return History.<@Nullable Integer, Op, @Nullable Object>of(null, new Register());
  }

  static Op read(String key) {
    return new Op(Kind.READ, key, 0);
  }

  static Op write(String key, int value) {
    return new Op(Kind.WRITE, key, value);
  }

  @Override
  public @Nullable Integer next(@Nullable Integer state, Op op) {
    return switch (op.kind()) {
      case READ -> state;
      case WRITE -> Integer.valueOf(op.value());
      case CAS -> Objects.equals(state, op.value() - 1) ? Integer.valueOf(op.value()) : state;
      case MIX -> Integer.valueOf((state == null ? 0 : state * 31) + op.value());
    };
  }

  @Override
  public @Nullable Object output(@Nullable Integer state, Op op) {
    return switch (op.kind()) {
      case READ, MIX -> state;
      case WRITE -> "ok";
      case CAS -> Objects.equals(state, op.value() - 1);
    };
  }

  @Override
  public Object key(Op op) {
    return op.key();
  }
}

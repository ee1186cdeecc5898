package io.dueloop.agent.internal.rewrite;

import org.jspecify.annotations.Nullable;

/**
 * A row of the {@link HookTable}.
 *
 * <p>A member is written as "java.lang.Thread.start", for all of that name, or with the start of a
 * descriptor, as in "java.lang.Object.wait(J)". A handler or guard in a method's body takes as many
 * as it needs of the method's receiver and arguments, in their order. Before a constructor there is
 * no receiver yet.
 *
 * @param owner the member's class, with slashes; empty for any class
 * @param name empty for any name
 * @param second the guard of {@link Kind#INSTEAD} or {@link Kind#DIVERT}, or what leaves {@link
 *     Kind#AROUND}
 */
record Hook(
    Kind kind,
    String owner,
    String name,
    String descriptor,
    Handler handler,
    @Nullable Handler second,
    Scope scope,
    String reason) {
  enum Kind {
    /** In the method: if the guard holds, the handler is called in its place. */
    INSTEAD,
    /**
     * In the method, and where a direct subclass overrides it: if the guard holds, the call goes to
     * the object that the handler gives.
     */
    DIVERT,
    /** In the method: the handler is called first. */
    BEFORE,
    /** In the method: the handler is called as it returns. */
    AFTER,
    /** In the method: one handler is called first, and another however it ends. */
    AROUND,
    /** In a native method: the handler becomes its body, for all callers. */
    NATIVE,
    /** At each call of a method that has no body to rewrite: the handler is called in its place. */
    CALL,
    /** At each call: the result goes through the handler. */
    RESULT,
    /** At each read of a static field: the value goes through the handler. */
    READ;

    boolean isInBody() {
      return compareTo(CALL) < 0;
    }
  }

  /** The code in which calls and reads are rewritten. */
  interface Scope {
    Scope EVERYWHERE = (origin, type, method) -> true;
    Scope JDK = (origin, type, method) -> origin == Origin.JDK;
    Scope NOT_JDK = (origin, type, method) -> origin != Origin.JDK;

    boolean includes(Origin origin, String type, String method);

    /** The classes whose names begin with one of these. */
    static Scope in(String... names) {
      String[] prefixes = String.join(" ", names).replace('.', '/').split(" ", -1);
      return (origin, type, method) -> {
        for (String prefix : prefixes) {
          if (type.startsWith(prefix)) {
            return true;
          }
        }
        return false;
      };
    }

    default Scope or(Scope other) {
      return (origin, type, method) ->
          includes(origin, type, method) || other.includes(origin, type, method);
    }
  }

  static Hook instead(String method, String guard, String handler, String reason) {
    return of(Kind.INSTEAD, method, handler, guard, Scope.EVERYWHERE, reason);
  }

  /** In place of the method whenever a host's code calls it. */
  static Hook inside(String method, String handler, String reason) {
    return instead(method, "Guards.inside", handler, reason);
  }

  static Hook divert(String method, String guard, String handler, String reason) {
    return of(Kind.DIVERT, method, handler, guard, Scope.EVERYWHERE, reason);
  }

  static Hook before(String method, String handler, String reason) {
    return of(Kind.BEFORE, method, handler, null, Scope.EVERYWHERE, reason);
  }

  static Hook after(String method, String handler, String reason) {
    return of(Kind.AFTER, method, handler, null, Scope.EVERYWHERE, reason);
  }

  /** The method runs outside the simulation, on the real machine. */
  static Hook outside(String method, String reason) {
    return of(
        Kind.AROUND,
        method,
        "Preemption.goOutside",
        "Preemption.comeBack",
        Scope.EVERYWHERE,
        reason);
  }

  static Hook call(String method, Scope scope, String handler, String reason) {
    return of(Kind.CALL, method, handler, null, scope, reason);
  }

  static Hook result(String method, Scope scope, String handler, String reason) {
    return of(Kind.RESULT, method, handler, null, scope, reason);
  }

  static Hook read(String field, Scope scope, String handler, String reason) {
    return of(Kind.READ, field, handler, null, scope, reason);
  }

  /** A field's type follows a colon. */
  static Hook of(
      Kind kind,
      String member,
      String handler,
      @Nullable String second,
      Scope scope,
      String reason) {
    String path = member.split("[(:]", 2)[0];
    int dot = path.lastIndexOf('.');
    return new Hook(
        kind,
        path.substring(0, Math.max(0, dot)).replace('.', '/'),
        path.substring(dot + 1),
        member.substring(path.length()).replace(":", ""),
        Handler.named(handler),
        second == null ? null : Handler.named(second),
        scope,
        reason);
  }

  boolean matches(String ofOwner, String ofName, String ofDescriptor) {
    return (owner.isEmpty() || owner.equals(ofOwner))
        && (name.isEmpty() || name.equals(ofName))
        && ofDescriptor.startsWith(descriptor);
  }

  @Override
  public String toString() {
    return owner.replace('/', '.') + "." + name + descriptor;
  }
}

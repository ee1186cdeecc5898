/** JUnit tests on an event loop in virtual time. Start at {@link io.dueloop.junit.LoopTest}. */
module io.dueloop.junit {
  requires transitive io.dueloop;
  requires transitive org.junit.jupiter.api;
  requires static org.jspecify;

  exports io.dueloop.junit;

  // JUnit instantiates the extension, which is not public.
  opens io.dueloop.junit to
      org.junit.platform.commons;
}

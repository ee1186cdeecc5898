package io.dueloop.sim;

import io.dueloop.EventLoop;

/**
 * The core exports its internals to the module {@code io.dueloop.sim} alone. For a project that has
 * a module of its own, Surefire puts the core on the module path and the tests' dependencies on the
 * class path, where this code is in no such module.
 */
final class ModuleAccess {
  private ModuleAccess() {}

  /** Call it before any use of the core's internals, which would fail with no word of a cure. */
  static void require() {
    if (!EventLoop.class
        .getModule()
        .isExported("io.dueloop.internal.loop", ModuleAccess.class.getModule())) {
      throw new IllegalStateException(
          "dueloop is on the module path, but dueloop-sim is on the class path. Put both on the same"
              + " one. In Maven, configure Surefire with <useModulePath>false</useModulePath>.");
    }
  }
}

package io.dueloop.agent.internal;

import io.dueloop.agent.internal.hook.Preemption;
import io.dueloop.agent.internal.host.BootLoader;
import io.dueloop.agent.internal.rewrite.ClockBridge;
import io.dueloop.agent.internal.rewrite.Origin;
import io.dueloop.agent.internal.rewrite.Rewriter;
import java.lang.instrument.ClassFileTransformer;
import java.lang.module.ModuleFinder;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/** Rewrites each class as the JVM loads it, but for the simulator's own. */
final class Transformer implements ClassFileTransformer {
  /** The JVM would drop a transformer's exception, and run the class as it is. */
  final List<String> failures = new CopyOnWriteArrayList<>();

  private final Rewriter rewriter;
  private final Set<String> jdkModules =
      ModuleFinder.ofSystem().findAll().stream()
          .map(module -> module.descriptor().name())
          .collect(Collectors.toSet());

  Transformer(Rewriter rewriter) {
    this.rewriter = rewriter;
  }

  boolean isOfJdk(Module module) {
    return module.isNamed() && jdkModules.contains(module.getName());
  }

  @Override
  public byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String given,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    String name = given != null ? given : new ClassReader(bytes).getClassName();
    if (isLeftAlone(name)) {
      return null;
    }
    byte[] known = loader instanceof BootLoader boot ? boot.rewritten(bytes) : null;
    if (known != null) {
      return known;
    }
    Preemption.goOutside();
    try {
      if (!isOfJdk(module) && !seesHooks(loader)) {
        return ClockBridge.redirect(bytes);
      }
      return rewriter.rewrite(
          bytes, isOfJdk(module) ? Origin.JDK : Origin.of(name, isOfSharedJar(loader, domain)));
    } catch (RuntimeException | LinkageError error) {
      failures.add(name + ": " + error);
      return null;
    } finally {
      Preemption.comeBack();
    }
  }

  /** A loader may pass on only some packages to its parent, as those of plug-ins do. */
  private static boolean seesHooks(@Nullable ClassLoader loader) {
    try {
      return Class.forName(Preemption.class.getName(), false, loader) == Preemption.class;
    } catch (ClassNotFoundException | LinkageError | RuntimeException hidden) {
      return false;
    }
  }

  private static boolean isLeftAlone(String name) {
    return name.startsWith("io/dueloop/agent/internal/")
        || name.startsWith("io/dueloop/sim/internal/")
        || name.startsWith("org/jacoco/agent/rt/") // Its work must not count as a host's.
        || name.equals("jdk/internal/vm/Continuation");
  }

  /**
   * What another agent adds to the boot loader counts too. The JDK's own code calls it, as {@code
   * Object.equals} calls Mockito, so a point of preemption there would lie inside the JDK.
   */
  private static boolean isOfSharedJar(
      @Nullable ClassLoader loader, @Nullable ProtectionDomain domain) {
    if (loader == null) {
      return true;
    }
    CodeSource source = domain == null ? null : domain.getCodeSource();
    return !(loader instanceof BootLoader)
        && source != null
        && source.getLocation() != null
        && source.getLocation().getPath().endsWith(".jar");
  }
}

package io.dueloop.agent.internal.rewrite;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;

/**
 * Puts the hooks into classes. Any thread may use it. It runs while classes load, even those of the
 * JDK that link lambdas, so nothing that it calls may evaluate one for the first time.
 */
public final class Rewriter {
  final List<Hook> hooks;
  final ProgramHandlers handlers = new ProgramHandlers();

  private final Map<String, List<Hook>> byName = new HashMap<>();
  private final List<Hook> ofAnyName = new ArrayList<>();

  @SuppressWarnings("UnnecessaryLambda") // It is linked here, and not while a class loads.
  private final Consumer<Hook> untold = hook -> {};

  public Rewriter() {
    this(HookTable.all());
  }

  Rewriter(List<Hook> hooks) {
    this.hooks = hooks;
    hooks.stream().filter(hook -> hook.name().isEmpty()).forEach(ofAnyName::add);
    for (Hook hook : hooks) {
      if (!hook.name().isEmpty()) {
        byName.computeIfAbsent(hook.name(), name -> new ArrayList<>()).add(hook);
      }
    }
    byName.values().forEach(named -> named.addAll(ofAnyName));
  }

  /** The hooks that may concern a member of this name. */
  List<Hook> candidates(String name) {
    return byName.getOrDefault(name, ofAnyName);
  }

  /** False if a class of the JDK that is loaded already surely needs no change. */
  public boolean mayChange(byte[] ofJdk, boolean isInitialized) {
    return Mentions.anyHook(this, new ClassReader(ofJdk), isInitialized);
  }

  /** Returns null if the class needs no change. */
  public byte @Nullable [] rewrite(byte[] original, Origin origin) {
    try {
      return rewrite(original, origin, untold);
    } catch (RuntimeException unfit) {
      if (origin == Origin.JDK) {
        throw unfit;
      }
      return ClockBridge.redirect(original);
    }
  }

  byte @Nullable [] rewrite(byte[] original, Origin origin, Consumer<Hook> applied) {
    ClassReader reader = new ClassReader(original);
    if (origin == Origin.JDK && !Mentions.anyHook(this, reader, false)) {
      return null;
    }
    List<String> tooLarge = new ArrayList<>();
    while (true) {
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      ClassRewriter rewriter = new ClassRewriter(this, origin, applied, writer);
      rewriter.tooLarge.addAll(tooLarge);
      if (origin != Origin.JDK) {
        rewriter.nativeMethods = NativeCalls.declaredIn(reader);
      }
      reader.accept(rewriter.keepingSerialVersion(reader), ClassReader.EXPAND_FRAMES);
      try {
        return rewriter.changed ? writer.toByteArray() : null;
      } catch (MethodTooLargeException grown) {
        String method = grown.getMethodName() + grown.getDescriptor();
        if (tooLarge.contains(method)) {
          throw grown;
        }
        tooLarge.add(method);
      }
    }
  }
}

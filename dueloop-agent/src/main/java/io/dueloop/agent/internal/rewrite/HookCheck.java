package io.dueloop.agent.internal.rewrite;

import io.dueloop.agent.internal.rewrite.Hook.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Checks, before anything is rewritten, that this JVM has the member that each hook names. */
public final class HookCheck {
  private HookCheck() {}

  /** One line for each hook that has no place. As it goes, it loads all that rewriting needs. */
  public static List<String> missing(Rewriter rewriter) throws IOException {
    Set<Hook> found = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<String> owners = new LinkedHashSet<>();
    rewriter.hooks.forEach(hook -> owners.add(hook.owner()));
    for (String owner : owners) {
      try (InputStream file = ClassLoader.getSystemResourceAsStream(owner + ".class")) {
        if (file != null) {
          byte[] bytes = file.readAllBytes();
          rewriter.rewrite(bytes, Origin.JDK, found::add);
          findCalled(rewriter, bytes, found);
        }
      }
    }
    List<String> missing = new ArrayList<>();
    for (Hook hook : rewriter.hooks) {
      if (!hook.owner().isEmpty() && !found.contains(hook)) {
        missing.add(hook + ": " + hook.reason());
      }
    }
    return missing;
  }

  /** For a hook at calls and reads, it is enough that the member is declared. */
  private static void findCalled(Rewriter rewriter, byte[] bytes, Set<Hook> found) {
    ClassReader reader = new ClassReader(bytes);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            declared(name, descriptor, false);
            return null;
          }

          @Override
          public @Nullable FieldVisitor visitField(
              int access, String name, String descriptor, String signature, Object value) {
            declared(name, descriptor, true);
            return null;
          }

          private void declared(String name, String descriptor, boolean isField) {
            for (Hook hook : rewriter.candidates(name)) {
              if (!hook.kind().isInBody()
                  && isField == (hook.kind() == Kind.READ)
                  && hook.matches(reader.getClassName(), name, descriptor)) {
                found.add(hook);
              }
            }
          }
        },
        ClassReader.SKIP_CODE);
  }
}

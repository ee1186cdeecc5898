package io.dueloop.agent.internal.rewrite;

import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ASM9;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;

/** Puts a guard before a class's calls of its own native methods, which have no body to hook. */
final class NativeCalls extends MethodVisitor {
  private final ClassRewriter owner;

  NativeCalls(ClassRewriter owner, MethodVisitor next) {
    super(ASM9, next);
    this.owner = owner;
  }

  /** Each as its name and descriptor. */
  static Set<String> declaredIn(ClassReader reader) {
    Set<String> found = new HashSet<>();
    reader.accept(
        new ClassVisitor(ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            if ((access & ACC_NATIVE) != 0) {
              found.add(name + descriptor);
            }
            return null;
          }
        },
        ClassReader.SKIP_CODE);
    return found;
  }

  @Override
  public void visitMethodInsn(
      int opcode, String type, String name, String descriptor, boolean isInterface) {
    if (type.equals(owner.type) && owner.nativeMethods.contains(name + descriptor)) {
      owner.changed = true;
      owner.rewriter.handlers.callingNativeMethod.call(mv);
    }
    super.visitMethodInsn(opcode, type, name, descriptor, isInterface);
  }
}

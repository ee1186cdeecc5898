package io.dueloop.agent.internal.rewrite;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import io.dueloop.agent.internal.rewrite.Hook.Kind;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Puts hooks at one method's calls, method references and reads of static fields. */
final class SiteHooks extends MethodVisitor {
  private final ClassRewriter owner;
  private final String method;

  SiteHooks(ClassRewriter owner, String method, MethodVisitor next) {
    super(ASM9, next);
    this.owner = owner;
    this.method = method;
  }

  private @Nullable Handler find(Kind kind, String type, String name, String descriptor) {
    for (Hook hook : owner.rewriter.candidates(name)) {
      if (hook.kind() == kind
          && hook.matches(type, name, descriptor)
          && hook.scope().includes(owner.origin, owner.type, method)) {
        owner.applied(hook);
        return hook.handler();
      }
    }
    return null;
  }

  /** A hook of any class is for a static method that subclasses inherit, and fits no other. */
  private @Nullable Handler replacement(
      boolean isStatic, String type, String name, String descriptor) {
    Handler handler = find(Kind.CALL, type, name, descriptor);
    int inputs = handler == null ? 0 : Type.getArgumentCount(descriptor) + (isStatic ? 0 : 1);
    return handler != null && Type.getArgumentCount(handler.descriptor()) == inputs
        ? handler
        : null;
  }

  @Override
  public void visitMethodInsn(
      int opcode, String type, String name, String descriptor, boolean isInterface) {
    Handler instead = replacement(opcode == INVOKESTATIC, type, name, descriptor);
    if (instead != null) {
      instead.call(mv, Type.getReturnType(descriptor));
      return;
    }
    super.visitMethodInsn(opcode, type, name, descriptor, isInterface);
    Handler filter = find(Kind.RESULT, type, name, descriptor);
    if (filter != null) {
      filter.call(mv, Type.getReturnType(descriptor));
    }
  }

  @Override
  public void visitFieldInsn(int opcode, String type, String name, String descriptor) {
    super.visitFieldInsn(opcode, type, name, descriptor);
    Handler filter = opcode == GETSTATIC ? find(Kind.READ, type, name, descriptor) : null;
    if (filter != null) {
      filter.call(mv, Type.getType(descriptor));
    }
  }

  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof Handle target) {
        boolean isStatic = target.getTag() == H_INVOKESTATIC;
        Handler hook = replacement(isStatic, target.getOwner(), target.getName(), target.getDesc());
        if (hook != null) {
          arguments[i] =
              new Handle(H_INVOKESTATIC, hook.owner(), hook.name(), hook.descriptor(), false);
        }
      }
    }
    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
  }
}

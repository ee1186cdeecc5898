package io.dueloop.agent.internal.rewrite;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.MONITORENTER;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Lets other threads run before each thing by which threads usually meet: a monitor, a volatile
 * field of the class itself, a call into {@code java.util.concurrent}, or a read of the clock. It
 * also has each {@code catch} pass on the error that unwinds a thread after its run.
 */
final class PreemptionPoints extends MethodVisitor {
  private final ClassRewriter owner;
  private final ProgramHandlers handlers;
  private final Handler point;
  private final boolean isConstructor;
  private final Set<Label> catches = new HashSet<>();
  private boolean atCatch;

  PreemptionPoints(ClassRewriter owner, String method, MethodVisitor next) {
    super(ASM9, next);
    this.owner = owner;
    handlers = owner.rewriter.handlers;
    point = owner.origin == Origin.PROGRAM ? handlers.point : handlers.count;
    isConstructor = method.equals("<init>");
  }

  private void call(Handler handler) {
    owner.changed = true;
    handler.call(mv);
  }

  @Override
  public void visitInsn(int opcode) {
    beforeInstruction();
    if (opcode == MONITORENTER) {
      call(point);
      super.visitInsn(DUP);
      call(handlers.entering);
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitFieldInsn(int opcode, String type, String name, String descriptor) {
    if (!isConstructor && type.equals(owner.type) && owner.volatileFields.contains(name)) {
      call(point);
    }
    super.visitFieldInsn(opcode, type, name, descriptor);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String type, String name, String descriptor, boolean isInterface) {
    if (isSignOfSpinning(type, name)) {
      call(handlers.countSpin);
      call(point);
    } else if (isShared(type, name)) {
      call(point);
    }
    super.visitMethodInsn(opcode, type, name, descriptor, isInterface);
  }

  private static boolean isSignOfSpinning(String type, String name) {
    return switch (name) {
      case "nanoTime", "currentTimeMillis" -> type.equals("java/lang/System");
      case "now" -> type.startsWith("java/time/");
      case "onSpinWait" -> true;
      default -> false;
    };
  }

  private static boolean isShared(String type, String name) {
    if (type.startsWith("java/util/concurrent/")) {
      return !name.equals("<init>") && !type.endsWith("/TimeUnit");
    }
    return type.equals("java/lang/invoke/VarHandle")
        || (type.equals("java/lang/Thread") && (name.equals("isAlive") || name.equals("getState")));
  }

  @Override
  public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String type) {
    if (type != null) {
      catches.add(handler);
    }
    super.visitTryCatchBlock(start, end, handler, type);
  }

  @Override
  public void visitLabel(Label label) {
    atCatch = catches.contains(label);
    super.visitLabel(label);
  }

  @Override
  public void visitVarInsn(int opcode, int slot) {
    beforeInstruction();
    super.visitVarInsn(opcode, slot);
  }

  /** A {@code catch} begins by storing or dropping its exception. */
  private void beforeInstruction() {
    if (atCatch) {
      atCatch = false;
      call(handlers.dieIfDoomed);
    }
  }
}

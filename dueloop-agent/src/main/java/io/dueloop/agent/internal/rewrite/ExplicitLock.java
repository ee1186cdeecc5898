package io.dueloop.agent.internal.rewrite;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.MONITORENTER;
import static org.objectweb.asm.Opcodes.MONITOREXIT;
import static org.objectweb.asm.Opcodes.RETURN;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.LocalVariablesSorter;

/**
 * Turns a synchronized method into one whose body is a synchronized block, so that a point of
 * preemption can come before the lock is taken.
 */
final class ExplicitLock extends LocalVariablesSorter {
  private final ClassRewriter owner;
  private final boolean isStatic;
  private final Label start = new Label();
  private final Label entry = new Label();
  private boolean hasLine;
  private int lock;

  ExplicitLock(ClassRewriter owner, int access, String descriptor, MethodVisitor next) {
    super(ASM9, access, descriptor, next);
    this.owner = owner;
    isStatic = (access & ACC_STATIC) != 0;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    mv.visitLabel(entry);
    lock = newLocal(Type.getType(Object.class));
    if (isStatic) {
      mv.visitLdcInsn(Type.getObjectType(owner.type));
    } else {
      mv.visitVarInsn(ALOAD, 0);
    }
    mv.visitInsn(DUP);
    mv.visitVarInsn(ASTORE, lock);
    mv.visitInsn(MONITORENTER);
    mv.visitLabel(start);
  }

  /** A thread that waits for the lock is shown at the method's first line, as it was before. */
  @Override
  public void visitLineNumber(int line, Label at) {
    if (!hasLine) {
      hasLine = true;
      super.visitLineNumber(line, entry);
    }
    super.visitLineNumber(line, at);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= IRETURN && opcode <= RETURN) {
      unlock();
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitMaxs(int stack, int locals) {
    BodyHook.beginFinally(this, start, owner.hasFrames());
    unlock();
    mv.visitInsn(ATHROW);
    super.visitMaxs(stack, locals);
  }

  private void unlock() {
    mv.visitVarInsn(ALOAD, lock);
    mv.visitInsn(MONITOREXIT);
  }
}

package io.dueloop.agent.internal.rewrite;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.IASTORE;
import static org.objectweb.asm.Opcodes.ISTORE;
import static org.objectweb.asm.Opcodes.MONITORENTER;
import static org.objectweb.asm.Opcodes.SASTORE;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** Marks each loop that calls nothing and stores nothing. It would keep the carrier for good. */
final class IdleLoopFinder extends MethodVisitor {
  private final ClassRewriter owner;

  /** The labels, and the names of the fields read, since the last instruction with an effect. */
  private final List<Object> sinceEffect = new ArrayList<>();

  IdleLoopFinder(ClassRewriter owner, MethodVisitor next) {
    super(ASM9, next);
    this.owner = owner;
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    int start = opcode == GOTO ? sinceEffect.indexOf(target) : -1;
    if (start >= 0) {
      List<String> fields = new ArrayList<>();
      for (Object seen : sinceEffect.subList(start, sinceEffect.size())) {
        if (seen instanceof String field) {
          fields.add(field.replace('/', '.'));
        }
      }
      super.visitLdcInsn(String.join(" ", fields));
      owner.rewriter.handlers.idleTurn.call(mv);
      owner.changed = true;
    }
    super.visitJumpInsn(opcode, target);
  }

  @Override
  public void visitLabel(Label label) {
    sinceEffect.add(label);
    super.visitLabel(label);
  }

  @Override
  public void visitFieldInsn(int opcode, String type, String name, String descriptor) {
    if (opcode == GETFIELD || opcode == GETSTATIC) {
      sinceEffect.add(type + "." + name);
    } else {
      sinceEffect.clear();
    }
    super.visitFieldInsn(opcode, type, name, descriptor);
  }

  @Override
  public void visitInsn(int opcode) {
    if ((opcode >= IASTORE && opcode <= SASTORE) || opcode == MONITORENTER) {
      sinceEffect.clear();
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitVarInsn(int opcode, int slot) {
    if (opcode >= ISTORE) {
      sinceEffect.clear();
    }
    super.visitVarInsn(opcode, slot);
  }

  @Override
  public void visitIincInsn(int slot, int increment) {
    sinceEffect.clear();
    super.visitIincInsn(slot, increment);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String type, String name, String descriptor, boolean isInterface) {
    sinceEffect.clear();
    super.visitMethodInsn(opcode, type, name, descriptor, isInterface);
  }

  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    sinceEffect.clear();
    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
  }
}

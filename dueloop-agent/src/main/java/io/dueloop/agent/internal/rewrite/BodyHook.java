package io.dueloop.agent.internal.rewrite;

import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.ATHROW;
import static org.objectweb.asm.Opcodes.F_NEW;
import static org.objectweb.asm.Opcodes.IFEQ;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.NOP;
import static org.objectweb.asm.Opcodes.RETURN;

import io.dueloop.agent.internal.rewrite.Hook.Kind;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Puts one hook into the body of a method. */
final class BodyHook extends MethodVisitor {
  private final ClassRewriter owner;
  private final Hook hook;
  private final Type result;
  private final boolean isConstructor;

  /** The receiver, if any, and the arguments. */
  private final List<Type> inputs = new ArrayList<>();

  private final Label start = new Label();

  BodyHook(
      ClassRewriter owner,
      Hook hook,
      int access,
      String name,
      String descriptor,
      MethodVisitor next) {
    super(ASM9, next);
    this.owner = owner;
    this.hook = hook;
    result = Type.getReturnType(descriptor);
    isConstructor = name.equals("<init>");
    if ((access & ACC_STATIC) == 0) {
      inputs.add(Type.getObjectType(owner.type));
    }
    inputs.addAll(List.of(Type.getArgumentTypes(descriptor)));
  }

  @Override
  public void visitCode() {
    super.visitCode();
    if (hook.kind() == Kind.INSTEAD || hook.kind() == Kind.DIVERT) {
      branchToHandler();
    } else if (hook.kind() != Kind.AFTER) {
      loadInputs(hook.handler(), isConstructor ? 1 : 0).call(mv);
      super.visitLabel(start);
    }
  }

  /** For a native method. The JVM lets a loaded class change that one flag. */
  void writeWholeBody() {
    super.visitCode();
    loadInputs(hook.handler(), 0).call(mv, result);
    super.visitInsn(result.getOpcode(IRETURN));
    super.visitMaxs(0, 0);
    super.visitEnd();
  }

  private void branchToHandler() {
    Label usual = new Label();
    loadInputs(requireNonNull(hook.second()), 0).call(mv);
    super.visitJumpInsn(IFEQ, usual);
    if (hook.kind() == Kind.DIVERT) {
      callOnOther();
    } else {
      loadInputs(hook.handler(), 0).call(mv, result);
    }
    super.visitInsn(result.getOpcode(IRETURN));
    super.visitLabel(usual);
    Object[] locals = new Object[inputs.size()];
    for (int i = 0; i < locals.length; i++) {
      locals[i] = inFrame(inputs.get(i));
    }
    super.visitFrame(F_NEW, locals.length, locals, 0, new Object[0]);
    super.visitInsn(NOP); // The method's own first instruction may have a frame too.
  }

  private void callOnOther() {
    hook.handler().call(mv);
    int slot = 1;
    for (Type argument : inputs.subList(1, inputs.size())) {
      super.visitVarInsn(argument.getOpcode(ILOAD), slot);
      slot += argument.getSize();
    }
    String other = Type.getReturnType(hook.handler().descriptor()).getInternalName();
    super.visitMethodInsn(Opcodes.INVOKEVIRTUAL, other, hook.name(), hook.descriptor(), false);
  }

  private static Object inFrame(Type type) {
    return switch (type.getSort()) {
      case Type.OBJECT, Type.ARRAY -> type.getInternalName();
      case Type.LONG -> Opcodes.LONG;
      case Type.DOUBLE -> Opcodes.DOUBLE;
      case Type.FLOAT -> Opcodes.FLOAT;
      default -> Opcodes.INTEGER;
    };
  }

  /** The JVM does not verify the JDK's classes, so a handler that does not fit is refused here. */
  private Handler loadInputs(Handler handler, int skipped) {
    Type[] wanted = Type.getArgumentTypes(handler.descriptor());
    int slot = skipped;
    for (int i = 0; i < wanted.length; i++) {
      Type input = skipped + i < inputs.size() ? inputs.get(skipped + i) : Type.VOID_TYPE;
      if (!input.equals(wanted[i])
          && (input.getSort() < Type.ARRAY || wanted[i].getSort() != Type.OBJECT)) {
        throw new LinkageError(handler.name() + " cannot take the arguments of " + hook);
      }
      super.visitVarInsn(input.getOpcode(ILOAD), slot);
      slot += input.getSize();
    }
    return handler;
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= IRETURN && opcode <= RETURN) {
      if (hook.kind() == Kind.AFTER) {
        loadInputs(hook.handler(), 0).call(mv);
      } else if (hook.kind() == Kind.AROUND) {
        requireNonNull(hook.second()).call(mv);
      }
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitMaxs(int stack, int locals) {
    if (hook.kind() == Kind.AROUND) {
      beginFinally(this, start, owner.hasFrames());
      requireNonNull(hook.second()).call(mv);
      super.visitInsn(ATHROW);
    }
    super.visitMaxs(stack, locals);
  }

  /** Begins the handler of whatever the code from {@code start} to here does not catch itself. */
  static void beginFinally(MethodVisitor code, Label start, boolean hasFrames) {
    Label handler = new Label();
    code.visitTryCatchBlock(start, handler, handler, null);
    code.visitLabel(handler);
    if (hasFrames) {
      code.visitFrame(F_NEW, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
    }
  }
}

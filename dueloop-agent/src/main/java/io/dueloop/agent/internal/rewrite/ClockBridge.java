package io.dueloop.agent.internal.rewrite;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.LRETURN;
import static org.objectweb.asm.Opcodes.V17;

import io.dueloop.agent.internal.hook.ClockHooks;
import java.util.List;
import jdk.internal.access.SharedSecrets;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Gives the host's clocks to a class that can take no other hook, since it is too large or its
 * loader hides the agent. Its calls go to a class in {@code java.lang}, which every loader can see,
 * and no method grows. Sockets, files and threads need no such help: they are hooked in the JDK.
 */
public final class ClockBridge extends ClassVisitor {
  private static final String BRIDGE = "java/lang/DueloopClocks";
  private static final List<String> CLOCKS = List.of("nanoTime", "currentTimeMillis");

  private boolean changed;

  private ClockBridge(ClassVisitor next) {
    super(ASM9, next);
  }

  /** Once in a JVM. */
  public static void define() {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(V17, ACC_PUBLIC | ACC_FINAL, BRIDGE, null, "java/lang/Object", null);
    for (String clock : CLOCKS) {
      MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, clock, "()J", null, null);
      code.visitCode();
      code.visitMethodInsn(
          INVOKESTATIC, Type.getInternalName(ClockHooks.class), clock, "()J", false);
      code.visitInsn(LRETURN);
      code.visitMaxs(0, 0);
    }
    SharedSecrets.getJavaLangAccess()
        .defineClass(null, BRIDGE.replace('/', '.'), writer.toByteArray(), null, "dueloop-agent");
  }

  /**
   * Returns null if the class reads no clock, or is malformed, which the JVM will say itself.
   *
   * @throws RuntimeException if it has no room even for this
   */
  public static byte @Nullable [] redirect(byte[] original) {
    ClassWriter writer;
    ClockBridge bridge;
    try {
      ClassReader reader = new ClassReader(original);
      writer = new ClassWriter(reader, 0);
      bridge = new ClockBridge(writer);
      reader.accept(bridge, 0);
    } catch (RuntimeException malformed) {
      return null;
    }
    return bridge.changed ? writer.toByteArray() : null;
  }

  private boolean redirects(String type, String name) {
    boolean isClock = type.equals("java/lang/System") && CLOCKS.contains(name);
    changed |= isClock;
    return isClock;
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String method, String descriptor, String signature, String[] thrown) {
    return new MethodVisitor(
        ASM9, super.visitMethod(access, method, descriptor, signature, thrown)) {
      @Override
      public void visitMethodInsn(
          int opcode, String type, String name, String called, boolean isInterface) {
        super.visitMethodInsn(
            opcode, redirects(type, name) ? BRIDGE : type, name, called, isInterface);
      }

      @Override
      public void visitInvokeDynamicInsn(
          String name, String called, Handle bootstrap, Object... arguments) {
        for (int i = 0; i < arguments.length; i++) {
          if (arguments[i] instanceof Handle to && redirects(to.getOwner(), to.getName())) {
            arguments[i] = new Handle(H_INVOKESTATIC, BRIDGE, to.getName(), to.getDesc(), false);
          }
        }
        super.visitInvokeDynamicInsn(name, called, bootstrap, arguments);
      }
    };
  }
}

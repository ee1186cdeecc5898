package io.dueloop.agent.internal.rewrite;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** A public static method of the package of hooks, which rewritten code calls. */
record Handler(String owner, String name, String descriptor) {
  private static final String PACKAGE = "io.dueloop.agent.internal.hook.";

  /** Finds a method such as "ThreadHooks.start", which must be the only one of its name. */
  static Handler named(String text) {
    String[] parts = text.split("\\.", 2);
    try {
      Class<?> type = Class.forName(PACKAGE + parts[0], true, null);
      List<Method> found =
          Stream.of(type.getMethods())
              .filter(each -> each.getName().equals(parts[1]))
              .filter(each -> Modifier.isStatic(each.getModifiers()))
              .toList();
      if (found.size() != 1) {
        throw new LinkageError(found.size() + " handlers have the name " + text);
      }
      return new Handler(
          Type.getInternalName(type), parts[1], Type.getMethodDescriptor(found.get(0)));
    } catch (ClassNotFoundException missing) {
      throw new LinkageError("No handler has the name " + text, missing);
    }
  }

  void call(MethodVisitor code) {
    code.visitMethodInsn(Opcodes.INVOKESTATIC, owner, name, descriptor, false);
  }

  /** Calls it, and casts its result to a type that it may be unable to name. */
  void call(MethodVisitor code, Type wanted) {
    call(code);
    if (wanted.getSort() >= Type.ARRAY && !wanted.equals(Type.getReturnType(descriptor))) {
      code.visitTypeInsn(Opcodes.CHECKCAST, wanted.getInternalName());
    }
  }
}

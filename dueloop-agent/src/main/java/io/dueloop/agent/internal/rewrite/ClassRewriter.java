package io.dueloop.agent.internal.rewrite;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;
import static org.objectweb.asm.Opcodes.ACC_VOLATILE;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.V1_5;
import static org.objectweb.asm.Opcodes.V1_6;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.SerialVersionUIDAdder;

/** Rewrites one class, by passing each method through the steps that it needs. */
final class ClassRewriter extends ClassVisitor {
  final Rewriter rewriter;
  final Origin origin;
  final Set<String> volatileFields = new HashSet<>();
  Set<String> nativeMethods = Set.of();

  /** The methods, by name and descriptor, that have no room for points of preemption. */
  final Set<String> tooLarge = new HashSet<>();

  String type = "";
  boolean changed;

  private final Consumer<Hook> applied;
  private int version;
  private @Nullable String parent;

  ClassRewriter(Rewriter rewriter, Origin origin, Consumer<Hook> applied, ClassVisitor next) {
    super(ASM9, next);
    this.rewriter = rewriter;
    this.origin = origin;
    this.applied = applied;
  }

  /**
   * A class's default {@code serialVersionUID} depends on which methods are synchronized. So one
   * that loses such a flag, and may be serializable, is first given the number that it had.
   */
  ClassVisitor keepingSerialVersion(ClassReader reader) {
    if (origin != Origin.PROGRAM
        || "java/lang/Record".equals(reader.getSuperName())
        || (reader.getInterfaces().length == 0
            && "java/lang/Object".equals(reader.getSuperName()))) {
      return this;
    }
    boolean[] found = {false};
    reader.accept(
        new ClassVisitor(ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            found[0] |= (access & ACC_SYNCHRONIZED) != 0;
            return null;
          }
        },
        ClassReader.SKIP_CODE);
    if (!found[0]) {
      return this;
    }
    return new SerialVersionUIDAdder(ASM9, this) {
      @Override
      protected void addSVUID(long number) {
        int hidden = Opcodes.ACC_PRIVATE | ACC_STATIC | Opcodes.ACC_FINAL | Opcodes.ACC_SYNTHETIC;
        cv.visitField(hidden, "serialVersionUID", "J", null, number).visitEnd();
      }
    };
  }

  void applied(Hook hook) {
    changed = true;
    applied.accept(hook);
  }

  boolean hasFrames() {
    return version >= V1_6;
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    this.version = version & 0xFFFF;
    type = name;
    this.parent = parent;
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String descriptor, String signature, Object value) {
    if ((access & ACC_VOLATILE) != 0) {
      volatileFields.add(name);
    }
    return super.visitField(access, name, descriptor, signature, value);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] thrown) {
    if ((access & (ACC_NATIVE | ACC_ABSTRACT)) != 0) {
      for (Hook hook : rewriter.candidates(name)) {
        if (hook.kind() == Hook.Kind.NATIVE && hook.matches(type, name, descriptor)) {
          applied(hook);
          MethodVisitor body =
              super.visitMethod(access & ~ACC_NATIVE, name, descriptor, signature, thrown);
          new BodyHook(this, hook, access, name, descriptor, body).writeWholeBody();
          return new MethodVisitor(ASM9) {};
        }
      }
      return super.visitMethod(access, name, descriptor, signature, thrown);
    }
    boolean hasRoom = !tooLarge.contains(name + descriptor);
    boolean locks =
        hasRoom && origin == Origin.PROGRAM && (access & ACC_SYNCHRONIZED) != 0 && version >= V1_5;
    int kept = locks ? access & ~ACC_SYNCHRONIZED : access;
    MethodVisitor code = super.visitMethod(kept, name, descriptor, signature, thrown);
    for (Hook hook : rewriter.candidates(name)) {
      if (hook.kind().isInBody()
          && (hook.matches(type, name, descriptor) || overrides(hook, access, name, descriptor))
          && hook.scope().includes(origin, type, name)) {
        applied(hook);
        code = new BodyHook(this, hook, kept, name, descriptor, code);
      }
    }
    code = new SiteHooks(this, name, code);
    if (origin != Origin.JDK && hasRoom) {
      code = new IdleLoopFinder(this, new PreemptionPoints(this, name, code));
    }
    if (!nativeMethods.isEmpty()) {
      code = new NativeCalls(this, code);
    }
    return locks ? new ExplicitLock(this, kept, descriptor, code) : code;
  }

  private boolean overrides(Hook hook, int access, String name, String descriptor) {
    return hook.kind() == Hook.Kind.DIVERT
        && parent != null
        && (access & ACC_STATIC) == 0
        && hook.matches(parent, name, descriptor);
  }
}

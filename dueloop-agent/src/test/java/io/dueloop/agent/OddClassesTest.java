package io.dueloop.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;
import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.LRETURN;
import static org.objectweb.asm.Opcodes.POP2;
import static org.objectweb.asm.Opcodes.V17;
import static org.objectweb.asm.Opcodes.V1_1;
import static org.objectweb.asm.Opcodes.V1_5;
import static org.objectweb.asm.Opcodes.V1_6;

import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Classes that are hard to rewrite still work, and spoil no later simulation. */
class OddClassesTest extends AgentFixture {
  private static final class Loader extends ClassLoader {
    private final Predicate<String> visible;

    Loader(Predicate<String> visible) {
      this.visible = visible;
    }

    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
      if (!visible.test(name)) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name);
    }

    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  private record Point(int x) implements Serializable {
    synchronized int twice() {
      return 2 * x;
    }
  }

  /** A serializable class with a synchronized method that reads the clock so often. */
  private static byte[] clockReader(int version, int reads) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    String[] interfaces = {"java/io/Serializable"};
    writer.visit(version, ACC_PUBLIC, "Reader", null, "java/lang/Object", interfaces);
    MethodVisitor code =
        writer.visitMethod(ACC_PUBLIC | ACC_STATIC | ACC_SYNCHRONIZED, "read", "()J", null, null);
    code.visitCode();
    for (int i = 1; i <= reads; i++) {
      code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "currentTimeMillis", "()J", false);
      code.visitInsn(i < reads ? POP2 : LRETURN);
    }
    code.visitMaxs(0, 0);
    return writer.toByteArray();
  }

  private static void assertReadsTheHostsClock(byte[] bytes) {
    assertReadsTheHostsClock(new Loader(name -> true).define(bytes));
  }

  private static void assertReadsTheHostsClock(Class<?> type) {
    onAHost(
        host -> assertThat(type.getMethod("read").invoke(null)).isEqualTo(host.clock().millis()));
  }

  @Test
  void aMethodWithNoRoomToGrowStillReadsTheHostsClock() {
    assertReadsTheHostsClock(clockReader(V17, 16_000));
  }

  @Test
  void soDoOldClassFiles() {
    for (int version : new int[] {V1_1, V1_5, V1_6}) {
      assertReadsTheHostsClock(clockReader(version, 1));
    }
  }

  @Test
  void soDoesAClassWhoseLoaderCannotSeeTheHooks() throws Exception {
    Class<?> type = new Loader(name -> name.startsWith("java.")).define(clockReader(V17, 1));
    assertThat((long) type.getMethod("read").invoke(null)).isPositive();
    assertReadsTheHostsClock(type);
  }

  @Test
  void soDoesAClassThatIsTooLargeForItsHooks() {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(clockReader(V17, 1)).accept(writer, 0);
    int constants = 0;
    while (constants < 65_530) {
      constants = writer.newConst(constants);
    }
    assertReadsTheHostsClock(writer.toByteArray());
  }

  @Test
  void mockitoMustStartOutsideAHost() throws Exception {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    String name = "org/mockito/internal/PremainAttachAccess";
    writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
    String descriptor = "()Ljava/lang/instrument/Instrumentation;";
    MethodVisitor code =
        writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "getInstrumentation", descriptor, null, null);
    code.visitCode();
    code.visitInsn(ACONST_NULL);
    code.visitInsn(ARETURN);
    code.visitMaxs(0, 0);
    var start =
        new Loader(any -> true).define(writer.toByteArray()).getMethod("getInstrumentation");
    assertThat(start.invoke(null)).isNull();
    assertThat(failure(1, sim -> sim.client("app", host -> start.invoke(null))))
        .hasMessageContaining("Make a first mock in the set-up");
  }

  @Test
  void theDefaultSerialVersionIsThatOfTheUnchangedClass() {
    byte[] bytes = clockReader(V17, 1);
    assertThat(serialVersion(new Loader(name -> true).define(bytes)))
        .isEqualTo(serialVersion(new Loader(name -> name.startsWith("java.")).define(bytes)));
    assertThat(new Point(1).twice()).isEqualTo(2);
    assertThat(serialVersion(Point.class)).isZero();
  }

  private static long serialVersion(Class<?> type) {
    return ObjectStreamClass.lookup(type).getSerialVersionUID();
  }
}

package io.dueloop.agent.internal.rewrite;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Tells whether a class declares or uses a member that some hook names, without reading its code.
 * Most of the JDK's do not, and so cost little.
 */
final class Mentions extends ClassVisitor {
  /** The tags of the constants that refer to a field, a method and an interface's method. */
  private static final int FIRST_MEMBER_TAG = 9;

  private static final int LAST_MEMBER_TAG = 11;

  private final Rewriter rewriter;
  private final String type;
  private final boolean isInitialized;
  private boolean found;

  private Mentions(Rewriter rewriter, String type, boolean isInitialized) {
    super(Opcodes.ASM9);
    this.rewriter = rewriter;
    this.type = type;
    this.isInitialized = isInitialized;
  }

  static boolean anyHook(Rewriter rewriter, ClassReader reader, boolean isInitialized) {
    Mentions mentions = new Mentions(rewriter, reader.getClassName(), isInitialized);
    reader.accept(mentions, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
    char[] text = new char[reader.getMaxStringLength()];
    for (int i = 1; i < reader.getItemCount() && !mentions.found; i++) {
      int at = reader.getItem(i); // Zero for the second half of a long or a double.
      int tag = at == 0 ? 0 : reader.readByte(at - 1);
      if (tag >= FIRST_MEMBER_TAG && tag <= LAST_MEMBER_TAG) {
        int member = reader.getItem(reader.readUnsignedShort(at + 2));
        mentions.look(
            false,
            reader.readClass(at, text),
            reader.readUTF8(member, text),
            reader.readUTF8(member + 2, text));
      }
    }
    return mentions.found;
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] thrown) {
    if (!(isInitialized && name.equals("<clinit>"))) {
      look(true, type, name, descriptor);
    }
    return null;
  }

  private void look(boolean inBody, String owner, String name, String descriptor) {
    for (Hook hook : rewriter.candidates(name)) {
      found |= hook.kind().isInBody() == inBody && hook.matches(owner, name, descriptor);
    }
  }
}

package io.weft.mr.reuse;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassReader;

/**
 * What a class file mentions, with dots in the names.
 *
 * @param usedClasses those that it extends or implements, or whose members it uses
 * @param mentions every class, every member as {@code class.member}, and every text between quotes
 */
record ClassReferences(List<String> usedClasses, List<String> mentions) {
  // The tags of the constant pool, from section 4.4 of the JVM's specification.
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int FIELD = 9;
  private static final int METHOD = 10;
  private static final int INTERFACE_METHOD = 11;

  static ClassReferences of(byte[] classFile) {
    ClassReader file = new ClassReader(classFile);
    char[] buffer = new char[file.getMaxStringLength()];
    List<String> used = new ArrayList<>();
    List<String> mentions = new ArrayList<>();
    used.add(dotted(file.getSuperName()));
    for (String implemented : file.getInterfaces()) {
      used.add(dotted(implemented));
    }
    for (int index = 1; index < file.getItemCount(); index++) {
      int at = file.getItem(index);
      // A long or a double takes two entries, of which the second has no place in the file.
      switch (at == 0 ? 0 : file.readByte(at - 1)) {
        case CLASS -> mentions.add(dotted(file.readUTF8(at, buffer)));
        case STRING -> mentions.add('"' + file.readUTF8(at, buffer) + '"');
        case FIELD, METHOD, INTERFACE_METHOD -> {
          String owner = dotted(file.readClass(at, buffer));
          used.add(owner);
          mentions.add(
              owner + "." + file.readUTF8(file.getItem(file.readUnsignedShort(at + 2)), buffer));
        }
        default -> {}
      }
    }
    return new ClassReferences(used, mentions);
  }

  private static String dotted(String internalName) {
    return internalName.replace('/', '.');
  }
}

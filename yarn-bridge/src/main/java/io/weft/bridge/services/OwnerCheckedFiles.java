package io.weft.bridge.services;

import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.V17;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Takes the place of Hadoop's {@code SecureIOUtils} in a service's JVM. Shuffle handlers open
 * users' files through that class, so that one user cannot swap in a link to another's output. But
 * it checks the owner only with Kerberos and Hadoop's native library. These methods have its
 * signatures, and always check the file that was really opened.
 */
public final class OwnerCheckedFiles {
  private static final String REPLACED = "org/apache/hadoop/io/SecureIOUtils";
  private static final Configuration CONFIGURATION = new Configuration();

  private static volatile boolean separateAccounts = true;

  private OwnerCheckedFiles() {}

  /** Defines Hadoop's class as one that calls this. It must come before any use of that class. */
  static void install(boolean usersHaveOwnAccounts) throws IllegalAccessException {
    separateAccounts = usersHaveOwnAccounts;
    ClassWriter replacement = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    replacement.visit(V17, ACC_PUBLIC, REPLACED, null, Type.getInternalName(Object.class), null);
    for (Method method : OwnerCheckedFiles.class.getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers())) {
        addCallTo(method, replacement);
      }
    }
    MethodHandles.privateLookupIn(IOUtils.class, MethodHandles.lookup())
        .defineClass(replacement.toByteArray());
  }

  public static RandomAccessFile openForRandomRead(
      File file, String mode, @Nullable String owner, @Nullable String group) throws IOException {
    // Opening a pipe would wait for ever.
    if (!file.isFile()) {
      throw new FileNotFoundException(file + " is not a regular file");
    }
    RandomAccessFile opened = new RandomAccessFile(file, mode);
    try {
      if (separateAccounts
          && owner != null
          && !owner.equals(Files.getOwner(pathOf(opened)).getName())) {
        throw new IOException(file + " does not belong to " + owner);
      }
      return opened;
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  public static FSDataInputStream openFSDataInputStream(
      File file, @Nullable String owner, @Nullable String group) throws IOException {
    try (RandomAccessFile checked = openForRandomRead(file, "r", owner, group)) {
      return FileSystem.getLocal(CONFIGURATION)
          .getRaw()
          .open(new org.apache.hadoop.fs.Path(pathOf(checked).toString()));
    }
  }

  public static FileInputStream openForRead(
      File file, @Nullable String owner, @Nullable String group) throws IOException {
    try (RandomAccessFile checked = openForRandomRead(file, "r", owner, group)) {
      return new FileInputStream(pathOf(checked).toFile());
    }
  }

  public static FileOutputStream createForWrite(File file, int mode) throws IOException {
    Files.setAttribute(Files.createFile(file.toPath()), "unix:mode", mode);
    return new FileOutputStream(file);
  }

  /** Names the very file that is open, whatever has become of its name. */
  private static Path pathOf(RandomAccessFile open) throws IOException {
    try {
      Field number = FileDescriptor.class.getDeclaredField("fd");
      number.setAccessible(true);
      return Path.of("/proc/self/fd/" + number.getInt(open.getFD()));
    } catch (ReflectiveOperationException e) {
      throw new IOException("This Java does not tell the number of a file descriptor", e);
    }
  }

  private static void addCallTo(Method method, ClassWriter replacement) {
    String descriptor = Type.getMethodDescriptor(method);
    MethodVisitor body =
        replacement.visitMethod(ACC_PUBLIC | ACC_STATIC, method.getName(), descriptor, null, null);
    Type[] parameters = Type.getArgumentTypes(method);
    for (int i = 0; i < parameters.length; i++) {
      body.visitVarInsn(parameters[i].getOpcode(ILOAD), i);
    }
    String own = Type.getInternalName(OwnerCheckedFiles.class);
    body.visitMethodInsn(INVOKESTATIC, own, method.getName(), descriptor, false);
    body.visitInsn(ARETURN);
    body.visitMaxs(0, 0);
  }
}

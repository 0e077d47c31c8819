package io.weft.nm.rig;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import io.weft.nm.system.SystemPrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** File helpers load our classes, and the build's own copies may be in root's home. */
public final class SharedClasses implements BeforeAllCallback, AfterAllCallback {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private Path classes;

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    classes = Files.createTempDirectory("weft-classes");
    List<String> copies = new ArrayList<>();
    for (String entry : Splitter.on(':').omitEmptyStrings().split(CLASS_PATH)) {
      if (Files.exists(Path.of(entry))) {
        copies.add(classes.resolve(Integer.toString(copies.size())).toString());
        SystemPrograms.output("cp", "-rL", entry, copies.get(copies.size() - 1));
      }
    }
    SystemPrograms.output("chmod", "-R", "a+rX", classes.toString());
    System.setProperty("java.class.path", String.join(":", copies));
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    System.setProperty("java.class.path", CLASS_PATH);
    MoreFiles.deleteRecursively(classes);
  }
}

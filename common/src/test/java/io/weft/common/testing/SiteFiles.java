package io.weft.common.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes files in Hadoop's configuration format. */
public final class SiteFiles {
  private SiteFiles() {}

  /** Each setting is written as {@code name=value}. */
  public static void write(Path file, String... settings) throws IOException {
    StringBuilder xml = new StringBuilder("<configuration>\n");
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      xml.append(
          "<property><name>%s</name><value>%s</value></property>\n".formatted(parts[0], parts[1]));
    }
    Files.writeString(file, xml.append("</configuration>\n"));
  }
}

package io.weft.system.yarn.driver;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import org.apache.hadoop.conf.Configuration;

/** Prints what a driver can see of its JVM. */
public final class Describe {
  private Describe() {}

  public static void main(String[] args) throws IOException, ClassNotFoundException {
    for (String className : args) {
      System.out.println(Class.forName(className).getProtectionDomain().getCodeSource());
    }
    System.out.println("framework=" + new Configuration().get("mapreduce.framework.name"));
    System.out.println("heap=" + Math.round(Runtime.getRuntime().maxMemory() / 1e8));
    System.out.println("colour=" + System.getProperty("colour"));
    System.out.println("exported=" + System.getenv("CLASSPATH").contains("hadoop-common"));
    System.out.println(
        "open=" + ArrayList.class.getModule().isOpen("java.util", Describe.class.getModule()));
    try (InputStream in = ClassLoader.getSystemResourceAsStream("common-version-info.properties")) {
      String text = new String(in.readAllBytes(), StandardCharsets.UTF_8);
      System.out.println("first=" + (text.contains("version=") ? "hadoop" : text));
    }
  }
}

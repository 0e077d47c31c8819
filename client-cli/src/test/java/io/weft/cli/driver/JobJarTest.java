package io.weft.cli.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobJarTest {
  @Test
  void aDriverCanOpenItsResourcesAsFilesAsItCanOnHadoop(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("job.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(file))) {
      for (String name : List.of("conf/job.properties", "classes/words.txt")) {
        out.putNextEntry(new JarEntry(name));
        out.write(name.getBytes(UTF_8));
      }
    }

    try (JobJar jar = JobJar.open(file)) {
      ClassLoader loader = jar.newClassLoader();

      assertThat(Path.of(loader.getResource("conf/job.properties").getPath()))
          .hasContent("conf/job.properties");
      assertThat(Path.of(loader.getResource("words.txt").getPath()))
          .hasContent("classes/words.txt");
    }
  }
}

package io.weft.mr.reuse;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.mr.job.ClassPathEntries;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobClassesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          com.example.Job          | java.sql.DriverManager.getDrivers()           | java.sql.DriverManager
          com.example.Job          | System.getenv("CONTAINER_ID")                 | CONTAINER_ID
          com.example.Job          | (Runnable) new java.io.File("")::deleteOnExit | deleteOnExit
          org.apache.hadoop.io.Job | UTF8.getBytes("")                             | from within its package
          org.apache.hadoop.io.Job | System.getenv("HOME")                         |
          com.example.Job          | new org.apache.hadoop.io.Text()               |
          """)
  void aClassIsJudgedByWhatItMentions(String name, String expression, String hazard)
      throws IOException {
    compile(name, expression);

    Optional<String> found = classes().findHazard(List.of(name));

    if (hazard == null) {
      assertThat(found).isEmpty();
    } else {
      assertThat(found).get().asString().contains(name, hazard);
    }
  }

  @Test
  void aLibraryIsLookedAtOnlyWhenATaskLoadsIt() throws Exception {
    compile("org.library.Loader", "ClassLoader.getSystemClassLoader()");
    compile("com.example.Job", "new org.library.Loader()");
    JobClasses classes = classes();
    List<String> told = new ArrayList<>();

    assertThat(classes.findHazard(List.of("com.example.Job"))).isEmpty();
    classes.newTaskLoader(told::add).loadClass("com.example.Job").getConstructor().newInstance();

    assertThat(told).singleElement().asString().startsWith("org.library.Loader uses");
  }

  @Test
  void aFileSystemThatTheJobProvidesIsAHazard() throws IOException {
    compile("com.example.Tape", "1");
    Files.writeString(
        Files.createDirectories(folder.resolve("META-INF/services"))
            .resolve("org.apache.hadoop.fs.FileSystem"),
        "# A comment.\r\ncom.example.Tape \r\n");

    assertThat(classes().findHazard(List.of()))
        .contains("the job provides its own org.apache.hadoop.fs.FileSystem");
  }

  private JobClasses classes() throws IOException {
    ClassPathEntries own = ClassPathEntries.of(List.of(folder));
    return new JobClasses(new URLClassLoader(own.urls(), getClass().getClassLoader()), own);
  }

  private void compile(String name, String expression) throws IOException {
    int dot = name.lastIndexOf('.');
    String simpleName = name.substring(dot + 1);
    Path source =
        Files.writeString(
            folder.resolve(simpleName + ".java"),
            "package %s; public class %s { Object found = %s; }"
                .formatted(name.substring(0, dot), simpleName, expression));
    String classPath = System.getProperty("java.class.path") + ":" + folder;
    String[] arguments = {
      "-proc:none", "-cp", classPath, "-d", folder.toString(), source.toString()
    };
    assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}

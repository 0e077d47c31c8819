package io.weft.cli.driver;

import com.google.common.base.Splitter;
import io.weft.cli.local.ClusterChooser;
import io.weft.common.errors.WeftException;
import io.weft.mr.client.MapReduceOnWeft;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The main method of a job's jar, which sets the job up and submits it. */
record JobDriver(ClassLoader loader, Method main, List<String> arguments) {
  private static final Set<String> GENERIC_PATH_OPTIONS =
      Set.of("-files", "-archives", "-libjars", "-conf");
  private static final Set<String> STREAMING_PATH_OPTIONS = Set.of("-input", "-output", "-file");
  private static final Pattern MISTAKEN_FOR_URI = Pattern.compile("[^/:#]*:(?!/).*");

  /** The first argument names the class, unless the manifest does. */
  static JobDriver load(Path file, List<String> arguments) throws IOException {
    try (JobJar jar = JobJar.open(file)) {
      ClassLoader loader = jar.newClassLoader();
      if (jar.mainClass().isPresent()) {
        return new JobDriver(loader, findMainIn(jar, loader, jar.mainClass().get()), arguments);
      }
      if (arguments.isEmpty() || arguments.get(0).startsWith("-")) {
        throw WeftException.invalidRequest(
            file
                + " names no main class in its manifest, so name one after it."
                + jar.suggestions(""));
      }
      return new JobDriver(
          loader,
          findMainIn(jar, loader, arguments.get(0)),
          arguments.subList(1, arguments.size()));
    }
  }

  static JobDriver onClassPath(String className, List<String> arguments) {
    ClassLoader loader = ClassLoader.getSystemClassLoader();
    return new JobDriver(
        loader,
        findMain(loader, className, name -> ". Add its jar to HADOOP_CLASSPATH."),
        arguments);
  }

  void run() throws Throwable {
    MapReduceOnWeft.install(ClusterChooser::existingOrEmbedded, JobProgress.onStderr());
    callMain();
  }

  /** For a program that may well submit no job, and then needs no cluster. */
  void runConnectingOnDemand() throws Throwable {
    MapReduceOnWeft.installLazily(ClusterChooser::existingOrEmbedded, JobProgress.onStderr());
    callMain();
  }

  private void callMain() throws Throwable {
    System.setErr(new UsageErrors.ExplainingStream(System.err));
    Thread.currentThread().setContextClassLoader(loader);
    try {
      main.invoke(null, (Object) argumentsWithRelativePaths());
    } catch (InvocationTargetException e) {
      Throwable failure = e.getCause() == null ? e : e.getCause();
      throw UsageErrors.explain(failure)
          .<Throwable>map(WeftException::invalidRequest)
          .orElse(failure);
    }
  }

  private static Method findMainIn(JobJar jar, ClassLoader loader, String className) {
    return findMain(loader, className, name -> " in " + jar.file() + "." + jar.suggestions(name));
  }

  /** The advice ends the message for a class that is missing. */
  private static Method findMain(
      ClassLoader loader, String className, UnaryOperator<String> advice) {
    String name = className.strip().replace('/', '.');
    try {
      Method main = Class.forName(name, false, loader).getMethod("main", String[].class);
      if (!Modifier.isStatic(main.getModifiers())) {
        throw new NoSuchMethodException();
      }
      main.setAccessible(true);
      return main;
    } catch (ClassNotFoundException e) {
      throw WeftException.invalidRequest("There is no class " + name + advice.apply(name));
    } catch (NoSuchMethodException e) {
      throw WeftException.invalidRequest(
          name + " has no 'public static void main(String[])'. Name the job's driver class.");
    } catch (UnsupportedClassVersionError e) {
      throw WeftException.invalidRequest(
          name
              + " was compiled for a newer Java than this one, which is "
              + Runtime.version().feature()
              + ". Point JAVA_HOME at a newer JDK, or compile it with --release "
              + Runtime.version().feature()
              + ".");
    } catch (NoClassDefFoundError e) {
      throw WeftException.invalidRequest(UsageErrors.explain(e).orElse(e.toString()));
    }
  }

  /**
   * Writes {@code log_16:00.txt} as {@code ./log_16:00.txt} in the options that are known to take
   * paths. Hadoop would take all before the colon for a scheme, and then refuse the path.
   */
  private String[] argumentsWithRelativePaths() {
    boolean streaming =
        main.getDeclaringClass().getPackageName().equals("org.apache.hadoop.streaming");
    String[] result = arguments.toArray(String[]::new);
    for (int i = 1; i < result.length; i++) {
      String option = arguments.get(i - 1).replaceFirst("^--", "-");
      if (GENERIC_PATH_OPTIONS.contains(option)
          || (streaming && STREAMING_PATH_OPTIONS.contains(option))) {
        result[i] = relative(result[i]);
      }
    }
    return result;
  }

  private static String relative(String paths) {
    // A comma in braces belongs to a pattern.
    return Splitter.onPattern(",(?![^{]*})")
        .splitToStream(paths)
        .map(path -> MISTAKEN_FOR_URI.matcher(path).matches() ? "./" + path : path)
        .collect(Collectors.joining(","));
  }
}

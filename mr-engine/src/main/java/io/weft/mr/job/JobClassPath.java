package io.weft.mr.job;

import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Where a job's own classes are, in a container's working folder. */
final class JobClassPath {
  private final URL[] entries;
  private final boolean jobFirst;

  private JobClassPath(URL[] entries, boolean jobFirst) {
    this.entries = entries;
    this.jobFirst = jobFirst;
  }

  /** In Hadoop's order, followed by the libraries that a Hadoop installation would lend. */
  static JobClassPath in(Path folder, Configuration job) throws IOException {
    Path jar = folder.resolve(JobFiles.JAR);
    Set<Path> paths = new LinkedHashSet<>();
    paths.add(folder);
    paths.addAll(jarsIn(jar));
    paths.add(jar.resolve("classes"));
    paths.addAll(jarsIn(jar.resolve("lib")));
    paths.addAll(cachedForClassPath(folder, job));
    paths.addAll(jarsIn(folder));
    paths.addAll(BorrowedLibraries.jars());
    List<URL> urls = new ArrayList<>();
    for (Path path : paths) {
      if (Files.exists(path)) {
        urls.add(path.toUri().toURL());
      }
    }
    return new JobClassPath(
        urls.toArray(URL[]::new),
        job.getBoolean(MRJobConfig.MAPREDUCE_JOB_USER_CLASSPATH_FIRST, false)
            || job.getBoolean(MRJobConfig.MAPREDUCE_JOB_CLASSLOADER, false));
  }

  ClassLoader newLoader() {
    return new JobClassLoader(entries, jobFirst);
  }

  private static List<Path> cachedForClassPath(Path folder, Configuration job) {
    List<CacheEntry> cache = CacheEntry.all(job);
    return Stream.of(MRJobConfig.CLASSPATH_FILES, MRJobConfig.CLASSPATH_ARCHIVES)
        .flatMap(key -> job.getStringCollection(key).stream())
        .map(source -> folder.resolve(linkName(source, cache)))
        .toList();
  }

  private static String linkName(String source, List<CacheEntry> cache) {
    return cache.stream()
        .filter(entry -> entry.isSourceOf(source))
        .map(CacheEntry::linkName)
        .findFirst()
        .orElse(source.substring(source.lastIndexOf('/') + 1));
  }

  static List<Path> jarsIn(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
          .filter(file -> !file.endsWith(JobFiles.JAR) || Files.isRegularFile(file))
          .sorted()
          .toList();
    }
  }
}

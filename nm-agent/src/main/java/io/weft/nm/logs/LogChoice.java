package io.weft.nm.logs;

import com.google.common.collect.Sets;
import io.weft.common.containers.ContainerIndex;
import io.weft.common.containers.RolledLog;
import io.weft.common.ids.ApplicationId;
import io.weft.nm.files.LogFiles;
import io.weft.proto.LocalApplicationRecord;
import io.weft.proto.LogFile;
import io.weft.proto.LogPatterns;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says which logs an application's patterns choose, by YARN's rules. */
record LogChoice(LocalApplicationRecord application) {
  private static final Logger LOG = LoggerFactory.getLogger(LogChoice.class);

  /** The node and the pages read these by name for as long as their container runs. */
  private static final Set<String> NEVER_ROLLED =
      Set.of("stdout", "stderr", ContainerIndex.FILE_NAME);

  static boolean asksToRoll(LocalApplicationRecord application) {
    return !application.getLogPatterns().getRolledInclude().isEmpty();
  }

  static boolean canRoll(String name) {
    return !name.contains("/") && !NEVER_ROLLED.contains(name);
  }

  /** The names to take from containers that run. */
  Set<String> toRoll(List<Path> containerFolders) throws IOException {
    return rolled(names(containerFolders, LogChoice::canRoll));
  }

  /**
   * The names that are not aggregated from containers that have ended. While the application runs,
   * it is enough that either pair of patterns chooses a log.
   */
  Set<String> leftOut(List<Path> containerFolders) throws IOException {
    LogPatterns patterns = application.getLogPatterns();
    if (patterns.getInclude().isEmpty() && patterns.getExclude().isEmpty()) {
      return Set.of();
    }
    Set<String> names =
        names(
            containerFolders,
            name -> !RolledLog.isRolled(name) && !name.equals(ContainerIndex.FILE_NAME));
    try {
      Set<String> others =
          Sets.difference(
              names, NameMatcher.select(patterns.getInclude(), patterns.getExclude(), names));
      return application.getFinishedAtMs() == 0 ? Sets.difference(others, rolled(others)) : others;
    } catch (InterruptedIOException stopping) {
      throw stopping;
    } catch (IOException e) {
      LOG.warn(
          "All logs of {} are aggregated, since {}",
          ApplicationId.from(application.getId()),
          e.getMessage());
      return Set.of();
    }
  }

  private Set<String> rolled(Set<String> names) throws IOException {
    LogPatterns patterns = application.getLogPatterns();
    return NameMatcher.select(patterns.getRolledInclude(), patterns.getRolledExclude(), names);
  }

  private static Set<String> names(List<Path> containerFolders, Predicate<String> wanted)
      throws IOException {
    Set<String> names = new HashSet<>();
    for (Path folder : containerFolders) {
      LogFiles.list(folder).stream().map(LogFile::getName).filter(wanted).forEach(names::add);
    }
    return names;
  }
}

package io.weft.mr.job;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.StringUtils;

/** One file or archive of a job's distributed cache. */
record CacheEntry(URI uri, boolean isArchive, boolean isPublic, OptionalLong modifiedAtMs) {
  static List<CacheEntry> all(Configuration job) {
    List<CacheEntry> entries = new ArrayList<>(read(job, MRJobConfig.CACHE_ARCHIVES, true));
    entries.addAll(read(job, MRJobConfig.CACHE_FILES, false));
    return entries;
  }

  /** Hadoop keeps each property of the entries in a list of its own. */
  private static List<CacheEntry> read(Configuration job, String key, boolean archives) {
    URI[] uris = StringUtils.stringToURI(job.getStrings(key));
    String[] times = job.getTrimmedStrings(key + ".timestamps");
    String[] visibilities = job.getTrimmedStrings(key + ".visibilities");
    List<CacheEntry> entries = new ArrayList<>();
    for (int i = 0; uris != null && i < uris.length; i++) {
      entries.add(
          new CacheEntry(
              uris[i],
              archives,
              i < visibilities.length && Boolean.parseBoolean(visibilities[i]),
              i < times.length ? OptionalLong.of(Long.parseLong(times[i])) : OptionalLong.empty()));
    }
    return entries;
  }

  /** The source, without the fragment that names its link. */
  Path path() {
    return new Path(uri.getScheme(), uri.getAuthority(), uri.getPath());
  }

  /** Whether it stands for every file of a folder, as -libjars does. */
  boolean isWildcard() {
    return path().getName().equals("*");
  }

  /** Whether an entry of the job's class path, which may lack a scheme, means this one. */
  boolean isSourceOf(String classPathEntry) {
    return new Path(classPathEntry).toUri().getPath().equals(path().toUri().getPath());
  }

  String linkName() {
    return uri.getFragment() == null ? path().getName() : uri.getFragment();
  }
}

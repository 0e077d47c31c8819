package io.weft.mr.job;

import com.google.common.xml.XmlEscapers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;

/** The site's configuration, as every new {@link Configuration} in a container reads it. */
final class SiteFiles {
  /** In Hadoop's order. */
  static final List<String> NAMES =
      List.of("core-site.xml", "mapred-site.xml", "yarn-site.xml", "hdfs-site.xml");

  private static final String SUBSTITUTE = "submitter-site.xml";

  private SiteFiles() {}

  /**
   * Gives a node that has no core-site.xml, or keeps it private, what the job's submitter had in
   * its site files. A task would otherwise take {@code file://} for the cluster's file system.
   *
   * @param folder the working folder, which is on the class path
   */
  static void substituteIfMissing(Configuration job, Path folder) throws IOException {
    if (job.getResource(NAMES.get(0)) != null) {
      return;
    }
    Set<String> fixed = job.getFinalParameters();
    StringBuilder properties = new StringBuilder();
    for (Map.Entry<String, String> setting : job) {
      String[] sources = job.getPropertySources(setting.getKey());
      if (sources != null && sources.length > 0 && NAMES.contains(sources[0])) {
        properties.append(
            "<property><name>%s</name><value>%s</value><final>%b</final></property>\n"
                .formatted(
                    XmlEscapers.xmlContentEscaper().escape(setting.getKey()),
                    XmlEscapers.xmlContentEscaper().escape(setting.getValue()),
                    fixed.contains(setting.getKey())));
      }
    }
    if (!properties.isEmpty()) {
      Files.writeString(
          folder.resolve(SUBSTITUTE), "<configuration>\n" + properties + "</configuration>\n");
      Configuration.addDefaultResource(SUBSTITUTE);
    }
  }
}

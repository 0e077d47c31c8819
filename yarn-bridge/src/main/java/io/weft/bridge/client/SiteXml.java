package io.weft.bridge.client;

import com.google.common.escape.Escaper;
import com.google.common.xml.XmlEscapers;
import io.weft.common.launch.YarnLaunch;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The text of the site files that YARN's clients and ApplicationMasters are given. */
public final class SiteXml {
  /**
   * For sites that set none: YARN's default, and then the Hadoop in the node's weft. weft.jar is
   * there for its logging set-up, without which Hadoop would log everything.
   */
  static final String CLASS_PATH =
      Stream.concat(
              Stream.of(YarnConfiguration.DEFAULT_YARN_APPLICATION_CLASSPATH),
              Stream.of("shared/*", "borrowed/*", "weft.jar")
                  .map(jars -> "$" + YarnLaunch.INSTALLATION_VARIABLE + "/lib/" + jars))
          .collect(Collectors.joining(","));

  /** The node's other settings may come from a file that the user cannot read. */
  private static final Pattern LEADS_TO_BRIDGE =
      Pattern.compile(
          "yarn\\.resourcemanager\\.(ha\\..*|(hostname|([a-z.]+\\.)?address)(\\..*)?)"
              + "|yarn\\..*connect\\.retry-interval.ms|yarn\\.http\\.policy|hadoop\\.rpc\\.protection");

  private SiteXml() {}

  /** The node's own yarn-site.xml, in which the ResourceManagers' addresses are the bridges'. */
  public static String forMaster(ClientSettings settings) {
    StringBuilder xml =
        new StringBuilder("<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n")
            .append(property(YarnConfiguration.YARN_APPLICATION_CLASSPATH, CLASS_PATH, false))
            .append("  <xi:include href=\"" + YarnLaunch.NODES_SITE_FILE + "\">")
            .append("<xi:fallback/></xi:include>\n")
            // The node's file may be that of a live YARN, whose ResourceManagers are not weft's.
            .append(property(YarnConfiguration.RM_HA_ENABLED, "false", false));
    settings.values().entrySet().stream()
        .filter(entry -> LEADS_TO_BRIDGE.matcher(entry.getKey()).matches())
        .forEach(entry -> xml.append(property(entry.getKey(), entry.getValue(), false)));
    return xml + "</configuration>\n";
  }

  static String property(String name, String value, boolean isFinal) {
    Escaper escaper = XmlEscapers.xmlContentEscaper();
    return "  <property><name>%s</name><value>%s</value>%s</property>\n"
        .formatted(
            escaper.escape(name), escaper.escape(value), isFinal ? "<final>true</final>" : "");
  }
}

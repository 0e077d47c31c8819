package io.weft.nm.isolation;

import io.weft.nm.cgroups.Cgroup;
import io.weft.nm.cgroups.Cgroups;
import io.weft.nm.system.SystemPrograms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Counts and limits what containers send on one interface. An nftables rule picks out a container's
 * packets by their cgroup and names its class in an HTB queue. Other packets bypass the queue.
 */
final class TrafficShaper {
  /** The queue's handle, which all nodes on the machine share. */
  private static final String QUEUE = "7765:";

  private static final int MAX_CLASS = 0xffff;
  private static final Pattern CLASS = Pattern.compile(QUEUE + "\\p{XDigit}+");
  private static final Pattern CHAIN = Pattern.compile("chain (\\S+) \\{");
  private static final Pattern COUNTER = Pattern.compile("counter packets \\d+ bytes (\\d+)");

  /** Where nft looks for the cgroups that rules name. */
  private static final Path CGROUP_MOUNTS = Path.of("/sys/fs/cgroup");

  private final String device;
  private final String table;

  private TrafficShaper(String device, String table) {
    this.device = device;
    this.table = table;
  }

  /** Fails unless the machine has all that it takes. */
  static TrafficShaper on(String device, Cgroups node) throws IOException {
    TrafficShaper shaper = new TrafficShaper(device, "inet " + name(node));
    if (!list("table " + shaper.table).isEmpty()) {
      // An earlier run of the node has shown that, and the trial would slow its containers.
      return shaper;
    }
    try {
      shaper.attach(node, 1);
      shaper.detach(node);
    } catch (IOException e) {
      shaper.close();
      throw e;
    }
    return shaper;
  }

  /** With a rate of zero, traffic is counted and not limited. */
  synchronized void attach(Cgroups container, long megabitsPerSecond) throws IOException {
    Cgroup cgroup = container.unified().orElseThrow();
    String steering =
        megabitsPerSecond == 0 ? "" : "meta priority set " + addClass(megabitsPerSecond);
    try {
      SystemPrograms.output(
          "nft",
          """
          add table %s
          add chain %s { type filter hook output priority 0; }
          add rule %s oifname "%s" socket cgroupv2 level %d "%s" counter %s
          """
              .formatted(
                  table,
                  chain(container),
                  chain(container),
                  device,
                  cgroup.top().relativize(cgroup.folder()).getNameCount(),
                  CGROUP_MOUNTS.relativize(cgroup.folder()),
                  steering));
    } catch (IOException e) {
      deleteClassesIn(steering);
      throw e;
    }
  }

  Optional<Long> sentBytes(Cgroups container) {
    return COUNTER
        .matcher(list("chain " + chain(container)))
        .results()
        .findFirst()
        .map(counter -> Long.valueOf(counter.group(1)));
  }

  synchronized void detach(Cgroups container) throws IOException {
    remove("chain " + chain(container));
  }

  /** For what an earlier run of the node attached. Containers go by the names of their cgroups. */
  synchronized void detachAllBut(Set<String> containers) throws IOException {
    Matcher chains = CHAIN.matcher(list("table " + table));
    while (chains.find()) {
      if (!containers.contains(chains.group(1))) {
        remove("chain " + table + " " + chains.group(1));
      }
    }
  }

  /** Removes this node's rules, and the queue if it is then unused. */
  synchronized void close() throws IOException {
    remove("table " + table);
    if (hasQueue() && SystemPrograms.output("tc", "class", "show", "dev", device).isBlank()) {
      SystemPrograms.output("tc", "qdisc", "del", "dev", device, "root", "handle", QUEUE);
    }
  }

  private String addClass(long megabitsPerSecond) throws IOException {
    if (!hasQueue()) {
      // This fails, and changes nothing, where the operator has set up a queue.
      SystemPrograms.output("tc", "qdisc", "add", "dev", device, "root", "handle", QUEUE, "htb");
    }
    List<String> taken = classesIn(SystemPrograms.output("tc", "class", "show", "dev", device));
    String name;
    do {
      name = QUEUE + Integer.toHexString(ThreadLocalRandom.current().nextInt(1, MAX_CLASS));
    } while (taken.contains(name));
    String rate = megabitsPerSecond + "mbit";
    SystemPrograms.output(
        "tc", "class", "add", "dev", device, "parent", QUEUE, "classid", name, "htb", "rate", rate);
    return name;
  }

  private boolean hasQueue() throws IOException {
    return SystemPrograms.output("tc", "qdisc", "show", "dev", device).contains("htb " + QUEUE);
  }

  private void remove(String what) throws IOException {
    String rules = list(what);
    if (!rules.isEmpty()) {
      SystemPrograms.output("nft", "flush " + what + "; delete " + what);
      deleteClassesIn(rules);
    }
  }

  private void deleteClassesIn(String rules) throws IOException {
    for (String name : classesIn(rules)) {
      SystemPrograms.output("tc", "class", "del", "dev", device, "classid", name);
    }
  }

  private static List<String> classesIn(String text) {
    return CLASS.matcher(text).results().map(MatchResult::group).toList();
  }

  private static String list(String what) {
    try {
      return SystemPrograms.output("nft", "list " + what);
    } catch (IOException absent) {
      return "";
    }
  }

  private String chain(Cgroups container) {
    return table + " " + name(container);
  }

  private static String name(Cgroups cgroups) {
    return cgroups.unified().orElseThrow().folder().getFileName().toString();
  }
}

package io.weft.cli.admin;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.weft.cli.nodes.NodeLayouts;
import io.weft.cli.output.AmountParsers;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeReport;
import io.weft.proto.ResourcesProto;
import io.weft.sdk.client.WeftClient;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The actions of {@code rmadmin} on nodes' sizes and labels, with YARN's arguments. */
final class NodeChanges {
  private static final String RESIZE = "-updateNodeResource";
  private static final Pattern DECLARED_LABEL =
      Pattern.compile("(?i)([^\\s()]+)\\s*(?:\\(\\s*exclusive\\s*=\\s*(true|false)\\s*\\))?");

  private NodeChanges() {}

  /** From MEMORY VCORES, or from one list such as memory-mb=8Gi,vcores=4,yarn.io/gpu=2. */
  static ResourcesProto capacity(List<String> words) {
    boolean listed = words.get(0).contains("=");
    int amountWords = listed ? 1 : 2;
    if (words.size() > amountWords
        && !words.subList(amountWords, words.size()).equals(List.of("-1"))) {
      throw WeftException.invalidRequest(
          RESIZE + " takes no time-out but -1: containers above the new size run to their end.");
    }
    Map<String, String> amounts =
        !listed && words.size() > 1
            ? Map.of(Resources.MEMORY, words.get(0), Resources.VCORES, words.get(1))
            : pairs(Splitter.on(',').splitToList(words.get(0)));
    String memory = amounts.get(Resources.MEMORY);
    if (memory == null || !amounts.containsKey(Resources.VCORES)) {
      throw WeftException.invalidRequest(
          RESIZE + " takes NODE MEMORY VCORES, or NODE memory-mb=8g,vcores=4,NAME=N.");
    }
    // Not through Resources, which would drop an amount of zero.
    ResourcesProto.Builder capacity = ResourcesProto.newBuilder();
    amounts.forEach(
        (name, amount) -> {
          switch (name) {
            case Resources.MEMORY -> capacity.setMemoryMb(AmountParsers.mebibytes(RESIZE, amount));
            case Resources.VCORES -> capacity.setVcores(count(name, amount));
            default -> capacity.putOthers(name, count(name, amount));
          }
        });
    return capacity.build();
  }

  /**
   * From words such as "host1=gpu host2:45454=ssd". A place without a label loses the one it has.
   */
  static Map<String, String> labels(List<String> words) {
    return pairs(
        Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .splitToList(String.join(" ", words)));
  }

  private static Map<String, String> pairs(List<String> texts) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String text : texts) {
      String[] pair = text.split("=", 2);
      pairs.put(pair[0].strip(), pair.length == 2 ? pair[1].strip() : "");
    }
    return pairs;
  }

  private static long count(String name, String text) {
    Long count = Longs.tryParse(text.strip());
    if (count == null || count < 0) {
      throw WeftException.invalidRequest(
          RESIZE + ": " + name + " must be a whole number, not '" + text + "'.");
    }
    return count;
  }

  /** Whether each label is shared, from such as "gpu,ssd(exclusive=false)". */
  static Map<String, Boolean> sharing(String labels) {
    Map<String, Boolean> shared = new LinkedHashMap<>();
    for (String label : Splitter.on(',').trimResults().omitEmptyStrings().split(labels)) {
      Matcher declared = DECLARED_LABEL.matcher(label);
      if (!declared.matches()) {
        throw WeftException.invalidRequest(
            "'%s' must be LABEL, LABEL(exclusive=true) or LABEL(exclusive=false)."
                .formatted(label));
      }
      shared.put(declared.group(1), "false".equalsIgnoreCase(declared.group(2)));
    }
    return shared;
  }

  static List<NodeReport> replaceLabels(
      WeftClient client, Map<String, String> labels, boolean onlyOnKnownNodes) {
    if (onlyOnKnownNodes) {
      Set<String> known =
          client.nodes(List.of()).stream()
              .map(NodeLayouts::id)
              .flatMap(node -> Stream.of(node.host(), node.toString()))
              .collect(Collectors.toSet());
      List<String> unknown =
          labels.keySet().stream().filter(place -> !known.contains(place)).toList();
      if (!unknown.isEmpty()) {
        throw new WeftException(
            ErrorCode.NODE_NOT_FOUND, "These are no nodes of the cluster: " + unknown + ".");
      }
    }
    return client.administration().label(labels);
  }

  /** A node may have its label by its id or by its host, so both lose it. */
  static List<NodeReport> removeLabels(WeftClient client, List<String> labels) {
    client.administration().share(Maps.toMap(labels, label -> false));
    unlabel(client, labels, NodeId::toString);
    unlabel(client, labels, NodeId::host);
    return client.nodes(List.of());
  }

  private static void unlabel(
      WeftClient client, List<String> labels, Function<NodeId, String> place) {
    Map<String, String> changes = new HashMap<>();
    client.nodes(List.of()).stream()
        .filter(node -> labels.contains(node.getLabel()))
        .forEach(node -> changes.put(place.apply(NodeLayouts.id(node)), ""));
    if (!changes.isEmpty()) {
      client.administration().label(changes);
    }
  }
}

package io.weft.common.reports;

import com.google.common.collect.Lists;
import io.weft.common.resources.Resources;
import io.weft.common.resources.UsageMeasure;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.ResourcesProto;
import io.weft.proto.Usage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The small shapes that recur in replies. */
public final class JsonShapes {
  public record Resource(long memory, long vCores, Map<String, ?> resourceInformations) {}

  record ResourceInformation(
      String name,
      long value,
      String units,
      String resourceType,
      long minimumAllocation,
      long maximumAllocation) {
    ResourceInformation(String name, long value) {
      this(name, value, name.equals(Resources.MEMORY) ? "Mi" : "", "COUNTABLE", 0, Long.MAX_VALUE);
    }
  }

  record Entry(String key, long value) {}

  private JsonShapes() {}

  /**
   * As {@code {"node": [...]}}. YARN leaves the name out if there are no items. Each is converted
   * only as it is written, since there may be tens of thousands.
   */
  public static <T> Map<String, ?> list(String itemName, List<T> items, Function<T, ?> toJson) {
    return items.isEmpty() ? Map.of() : Map.of(itemName, Lists.transform(items, toJson::apply));
  }

  public static Resource resources(ResourcesProto resources) {
    return new Resource(
        resources.getMemoryMb(),
        resources.getVcores(),
        list(
            "resourceInformation",
            amounts(resources),
            each -> new ResourceInformation(each.key(), each.value())));
  }

  /** As YARN writes a map from resources' names. */
  static Map<String, ?> entries(ResourcesProto resources) {
    return Map.of("entry", amounts(resources));
  }

  /** What was not measured is null. */
  static Map<String, ?> usage(Usage usage) {
    Map<String, @Nullable Long> json = new LinkedHashMap<>();
    for (UsageMeasure measure : UsageMeasure.values()) {
      json.put(measure.jsonName(), measure.in(usage).orElse(null));
    }
    return json;
  }

  static float percent(ResourcesProto part, long wholeMb) {
    return (float) (100 * DisplayFormats.fraction(part.getMemoryMb(), wholeMb));
  }

  /** What is left, which is never negative, even on a node that has been made smaller. */
  static ResourcesProto remainder(ResourcesProto whole, ResourcesProto taken) {
    return Resources.from(whole).minus(Resources.from(taken)).max(Resources.NONE).toProto();
  }

  private static List<Entry> amounts(ResourcesProto resources) {
    List<Entry> amounts = new ArrayList<>();
    amounts.add(new Entry(Resources.MEMORY, resources.getMemoryMb()));
    amounts.add(new Entry(Resources.VCORES, resources.getVcores()));
    new TreeMap<>(resources.getOthersMap())
        .forEach((name, value) -> amounts.add(new Entry(name, value)));
    return amounts;
  }
}
